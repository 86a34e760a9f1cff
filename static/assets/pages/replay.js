// The replay viewer: a stored round on the same stage that plays it live, with controls to move through it.

import { fill, h } from "../lib/dom.js";
import { useStyles } from "../lib/load.js";
import { me } from "../lib/storage.js";
import { toolButton } from "../lib/ui.js";
import { withQuery } from "../net/http.js";
import { followInAddress, goToLinkedMoment, linkedPlayer, updateAddress } from "../replay/address.js";
import { coordinatesButton } from "../replay/coordinates.js";
import { deathsOnTimeline } from "../replay/deaths.js";
import { openMoment } from "../replay/moment.js";
import { offersToPlay } from "../replay/offers.js";
import { transport } from "../replay/transport.js";
import { word } from "../replay/words.js";
import { onKeys } from "../session/input.js";
import { showOutcome } from "../session/outcome.js";
import { loadPlayback } from "../session/playback.js";
import { roundOf, shareButton } from "../sharing/share.js";

useStyles("css/replay.css", "css/forms.css", "replay/viewer.css");

/** @type {Page} */
export async function open(main, [, id], signal) {
  const playback = await loadPlayback(id, signal);
  const offers = await offersToPlay(playback, id);
  if (signal.aborted) return;
  const { stage, results } = playback;
  const player = [linkedPlayer(), me()?.id].find((candidate) => playback.includes(candidate));
  stage.session.following = player;
  // A link that is copied says whose replay it is.
  updateAddress({ player });

  const deaths = deathsOnTimeline(playback);
  const controls = transport(playback, deaths?.marks);
  const keepAddress = followInAddress(playback);
  const project = () => location.assign(withQuery(`#/tv/replay/${id}`, { player }));
  playback.onchange = () => {
    controls.update();
    deaths?.update();
    offers?.update();
    keepAddress();
  };
  showOutcome(stage);
  onKeys(stage, playback.step, { " ": playback.toggle });
  fill(stage.actions, [
    stage.view?.grid && coordinatesButton(stage),
    toolButton("bot", word("moment"), () => openMoment(playback, id), word("moment.short")),
    toolButton("screen", word("projector"), project, word("projector.short")),
  ]);
  const { date } = stage.session;
  const daily = date ? { date } : undefined;
  const share = shareButton(() => ({ ...roundOf({ ...stage.session, replay: id, results }), daily }));
  fill(stage.controls, controls.el, h("div", "row offers", deaths?.list, offers?.buttons, share));
  fill(main, stage.el);
  goToLinkedMoment(playback);
}
