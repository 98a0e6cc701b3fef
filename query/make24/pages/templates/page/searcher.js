// Runs search.js in a worker, so that the page never freezes.
import { rules } from "./game.js";

const ANSWERING =
  "onmessage = ({ data }) => { for (const each of answers(data)) postMessage(each); };";
const source = [document.getElementById("solver").textContent, ANSWERING];
const workerAddress = URL.createObjectURL(new Blob(source, { type: "text/javascript" }));

/** It answers one question at a time, and never one that has been cancelled. */
export class Searcher {
  worker = null;
  isBusy = false;

  ask({ position, target, wantsNearest }, onAnswer) {
    this.cancel();
    const giveUp = () => {
      this.cancel();
      onAnswer({ verdict: "unknown" });
    };
    try {
      this.worker ??= new Worker(workerAddress);
    } catch {
      // A host or a browser may forbid workers.
      return giveUp();
    }
    this.isBusy = true;
    this.worker.onerror = giveUp;
    this.worker.onmessage = ({ data }) => {
      this.isBusy = Boolean(data.partial);
      onAnswer(data);
    };
    const tiles = position.tiles.filter(Boolean);
    this.worker.postMessage({ tiles, limit: `${position.limit}`, target, rules, wantsNearest });
  }

  cancel() {
    if (!this.isBusy) return;
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
    this.worker = null;
    this.isBusy = false;
  }
}
