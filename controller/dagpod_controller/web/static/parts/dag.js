// What the list of Dags and a Dag's own page both show.

import { BackfillDialog } from "../dialogs/backfill.js";
import { TriggerDialog } from "../dialogs/trigger.js";
import { api, post } from "../lib/api.js";
import { href } from "../lib/router.js";
import { count, html } from "../lib/ui.js";
import { Action, announce, openDialog } from "./actions.js";
import { Icon } from "./icon.js";

/** It shows the cluster's state, so it moves when the change has come back over the socket. */
export function PauseSwitch({ dag }) {
  const toggle = () =>
    post(api(["dags", dag.name, "pause"]), { paused: !dag.paused }).catch((error) =>
      announce(error.message, "bad"),
    );
  return html`<${Action} needs="pause" class="switch" role="switch" aria-checked=${!dag.paused} onClick=${toggle}
    aria-label="Schedule of ${dag.id}" title=${dag.paused ? "Paused. Press to resume" : "Active. Press to pause"} />`;
}

export function TriggerButton({ dag, ...attributes }) {
  return html`<${Action} needs="trigger" icon="play" onClick=${() => openDialog(TriggerDialog, { dag })} ...${attributes} />`;
}

export function BackfillButton({ dag, children, ...attributes }) {
  const open = () => openDialog(BackfillDialog, { dag });
  return html`<${Action} needs="backfill" icon="backfills" onClick=${open} ...${attributes}>${children}<//>`;
}

export function Schedule({ dag: { schedule, assets } }) {
  const uris = assets?.all ?? assets?.any;
  if (!schedule && !uris) return html`<span class="muted">Manual</span>`;
  return html`<span class="schedule">
    ${schedule && html`<code class="clipped" title=${schedule}>${schedule}</code>`}
    ${
      uris &&
      html`<a href=${href(["assets"], { q: uris.length === 1 ? uris[0] : null })} title=${uris.join("\n")}>
      <${Icon} name="assets" />${uris.length > 1 && `${assets.all ? "all" : "any"} of `}${count(uris.length, "asset")}
    </a>`
    }
  </span>`;
}

export function Tags({ dag }) {
  return dag.tags.map((tag) => html`<a class="tag" href=${href(["dags"], { tag })}>${tag}</a>`);
}
