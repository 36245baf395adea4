//! Actions from a Rust program. They do just what the steps of the same names do.

use super::spatial_queries::{validate_range, validate_vector};
use super::world::World;
use crate::map::{BodyId, Map};
use crate::parser::syntax::AttributeValue;
use crate::parser::{Error, MAX_NUMBER, Name};
use crate::world::event::Event;
use crate::world::logic::actions::{self, CounterUpdate};
use crate::world::logic::{LogicContext, dispatch_events};
use glam::DVec3;

/// What [`World::apply`] can do. Counters, signals, routines and flags are named as the map names them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action<'a> {
    /// Puts a body in the world, once no solid mover stands in it.
    Enable(BodyId),
    /// Takes a body out of the world, in place.
    Disable(BodyId),
    /// Disables an enabled body, and enables a disabled one.
    Toggle(BodyId),
    /// Takes a body out of play.
    Remove(BodyId),
    /// Resets a body, at the position given or else as declared.
    Respawn(BodyId, Option<DVec3>),
    /// Adds a copy of a body as declared. The `spawn` event names the copy.
    Spawn(BodyId, Option<DVec3>),
    /// Places a cylinder.
    Teleport(BodyId, DVec3),
    /// Adds free velocity, in units a second.
    Push(BodyId, DVec3),
    /// Ends the body's script, and has it try to move at this velocity every frame from now on.
    Steer(BodyId, DVec3),
    /// Jumps to peak at this height, if standing.
    Jump(BodyId, f64),
    /// Replaces one attribute.
    Change(BodyId, Change<'a>),
    /// Adds to one of the map's counters, or a body's own.
    Add(Option<BodyId>, &'a str, i64),
    /// Sets one of the map's counters, or a body's own.
    Set(Option<BodyId>, &'a str, i64),
    /// Sends a signal to a recipient or to none, with a second body or none.
    Signal(&'a str, Option<BodyId>, Option<BodyId>),
    /// Replaces a body's script with a routine, from the next frame.
    Run(&'a str, BodyId),
    /// Makes [`World::is_stopped`] true.
    Stop,
}

/// An attribute and its new value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change<'a> {
    /// `flags=`
    Flags(&'a [&'a str]),
    /// `only=`, of flags that some `only=` or `ignores=` in the map names.
    Only(&'a [&'a str]),
    /// `ignores=`, likewise.
    Ignores(&'a [&'a str]),
    /// `radius=`
    Radius(f64),
    /// `height=`
    Height(f64),
    /// `speed=`
    Speed(f64),
    /// `step=`
    Step(f64),
    /// `velocity=`
    Velocity(DVec3),
    /// `bounce=`
    Bounce(f64),
    /// `mass=`
    Mass(f64),
    /// `drag=`
    Drag(f64),
    /// `flying`
    Flying,
    /// `flying=false`
    NotFlying,
}

impl World<'_> {
    /// Does an action now, at the end of the frame last run, and runs the rules that it triggers. Returns the events
    /// that this adds to the frame. An action that is refused changes nothing.
    pub fn apply(&mut self, action: Action) -> Result<&[Event], Error> {
        let first_index = self.events().len();
        self.run_unless_failed(|_| Ok(()))?;
        perform_action(&mut self.simulation.get_context(), action)?;
        self.run_unless_failed(|simulation| dispatch_events(&mut simulation.get_context()))?;
        Ok(&self.events()[first_index..])
    }
}

fn perform_action(context: &mut LogicContext, action: Action) -> Result<(), Error> {
    let map = context.get_map();
    let validate_position =
        |position: Option<DVec3>| position.map(|position| validate_vector("position", position)).transpose();
    let mut result = Ok(());
    match action {
        Action::Enable(id) => actions::enable_body(context, id),
        Action::Disable(id) => actions::disable_body(context, id),
        Action::Toggle(id) => actions::toggle_body(context, id),
        Action::Remove(id) => actions::remove_body(context, id),
        Action::Respawn(id, position) => {
            result = actions::respawn_body(context, id, validate_position(position)?, None)
        }
        Action::Spawn(id, position) => result = actions::spawn_body(context, id, validate_position(position)?),
        Action::Teleport(id, position) => actions::teleport_body(context, id, validate_vector("position", position)?),
        Action::Push(id, velocity) => actions::push_body(context, id, validate_vector("velocity", velocity)?),
        Action::Steer(id, velocity) => actions::steer_body(context, id, validate_vector("velocity", velocity)?),
        Action::Jump(id, height) => actions::jump_body(context, id, validate_positive("height", height)?),
        Action::Change(id, change) => {
            result = actions::change_attributes(context, id, [&convert_change(map, change)?].into_iter())
        }
        Action::Add(owner, name, amount) => {
            result =
                actions::update_counter(context, owner, find_counter(context, owner, name)?, CounterUpdate::Add(amount))
        }
        Action::Set(owner, name, value) => {
            result =
                actions::update_counter(context, owner, find_counter(context, owner, name)?, CounterUpdate::Set(value))
        }
        Action::Signal(name, recipient, argument) => {
            actions::send_signal(context, find_name(map, name)?, recipient, argument)
        }
        Action::Run(name, id) => result = actions::run_routine(context, find_name(map, name)?, id),
        Action::Stop => context.state.is_stopped = true,
    }
    result.map_err(Error::new)
}

fn validate_positive(parameter: &str, value: f64) -> Result<f64, Error> {
    if value <= 0.0 {
        return Err(Error::new(format!("`{parameter}` is {value}; expected a number above 0")));
    }
    validate_range(parameter, value, 0.0, MAX_NUMBER)
}

fn find_name(map: &Map, name: &str) -> Result<Name, Error> {
    map.names.find_name(name).ok_or_else(|| Error::new(format!("the map does not mention `{name}`")))
}

fn find_counter(context: &LogicContext, owner: Option<BodyId>, name: &str) -> Result<Name, Error> {
    let counter =
        context.get_map().names.find_name(name).filter(|&name| context.state.counters.get(owner, name).is_some());
    counter.ok_or_else(|| Error::new(format!("there is no such counter as `{name}`")))
}

fn convert_change(map: &Map, change: Change) -> Result<AttributeValue, Error> {
    let find_filter_flag = |flag: &&str| {
        let name = map.names.find_name(flag).filter(|name| map.filter_flags.contains(name));
        name.ok_or_else(|| Error::new(format!("no `only=` or `ignores=` in the map names `{flag}`")))
    };
    Ok(match change {
        Change::Flags(flags) => {
            AttributeValue::Flags(flags.iter().map(|flag| find_name(map, flag)).collect::<Result<_, _>>()?)
        }
        Change::Only(flags) => AttributeValue::Only(flags.iter().map(find_filter_flag).collect::<Result<_, _>>()?),
        Change::Ignores(flags) => {
            AttributeValue::Ignores(flags.iter().map(find_filter_flag).collect::<Result<_, _>>()?)
        }
        Change::Radius(radius) => AttributeValue::Radius(validate_positive("radius", radius)?),
        Change::Height(height) => AttributeValue::Height(validate_positive("height", height)?),
        Change::Speed(speed) => AttributeValue::Speed(validate_positive("speed", speed)?),
        Change::Mass(mass) => AttributeValue::Mass(validate_positive("mass", mass)?),
        Change::Step(step) => AttributeValue::Step(validate_range("step", step, 0.0, MAX_NUMBER)?),
        Change::Drag(drag) => AttributeValue::Drag(validate_range("drag", drag, 0.0, MAX_NUMBER)?),
        Change::Bounce(bounce) => AttributeValue::Bounce(validate_range("bounce", bounce, 0.0, 1.0)?),
        Change::Velocity(velocity) => AttributeValue::Velocity(validate_vector("velocity", velocity)?),
        Change::Flying => AttributeValue::Flying(true),
        Change::NotFlying => AttributeValue::Flying(false),
    })
}
