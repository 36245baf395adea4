// The entry point. The modules are concatenated into one script, so their top-level names must be unique.

import { initCounterPanel } from "./counters.js";
import { decodePageModel } from "./decode.js";
import { getElement } from "./dom.js";
import { EventList } from "./events.js";
import { GraphPanel, hasLevelGraph } from "./graph.js";
import { initInspector } from "./inspector.js";
import { ItemList } from "./items.js";
import { bindKeys } from "./keyboard.js";
import { PlanPanel } from "./plan.js";
import { syncFrameWithUrl, initPlaybackControls } from "./playback_controls.js";
import { PlaybackState } from "./playback_state.js";
import { SearchPanel } from "./search.js";
import { TimeAxis } from "./time_axis.js";
import { Timeline } from "./timeline.js";
import { initToolbar } from "./toolbar.js";
import { ViewState } from "./view_state.js";
/** @import { PageModel } from "./model.js" */

/** @param {PageModel} model */
function initPage(model) {
  const playback = new PlaybackState(model.run);
  const view = new ViewState(model, playback);
  const [itemList, eventList, search] = [new ItemList(view), new EventList(playback), new SearchPanel(view)];
  initCounterPanel(playback);
  new Timeline(view, new TimeAxis(playback));
  initPlaybackControls(playback);
  const [plan, graph] = [new PlanPanel(view, () => eventList.visibleEvents), new GraphPanel(view)];
  const getCamera = () => (view.options.showsGraph ? graph : plan).camera;
  initToolbar(view, getCamera);
  initInspector(view);
  bindKeys(view, { getCamera, eventList, itemList, search });
  if (model.isReport) return view.setOptions({ showsGraph: hasLevelGraph(model) });
  if (model.initialItem && !location.hash) view.showItem(model.initialItem, { movesCamera: false });
  syncFrameWithUrl(playback);
}

initPage(await decodePageModel(getElement("data", HTMLScriptElement).text));
document.body.ariaBusy = "false";
