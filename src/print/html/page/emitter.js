// The base class of observable state.

/** @template {string} ChangeType */
export class ChangeEmitter {
  #target = new EventTarget();

  /** @param {ChangeType[]} changeTypes @param {() => void} listener */
  subscribe(changeTypes, listener) {
    for (const changeType of changeTypes) this.#target.addEventListener(changeType, listener);
  }

  /** @protected @param {ChangeType} changeType */
  emitChange(changeType) {
    this.#target.dispatchEvent(new Event(changeType));
  }
}
