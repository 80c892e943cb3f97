// What changes things: buttons that know the user's rights, dialogs, and the line that reports the result.

import { refresh } from "../lib/live.js";
import { html, shared, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Notice } from "./basics.js";
import { Icon } from "./icon.js";

const TOAST_TIME = 6_000;

/** What RBAC lets the user do here. It only greys out controls: the API server is what refuses. */
export const rights = shared({});

const dialog = shared(null);
const toast = shared(null);

export const openDialog = (Content, props) => dialog.set(html`<${Content} ...${props} />`);
export const closeDialog = () => dialog.set(null);

export function announce(text, tone = "good") {
  const message = { text, tone };
  toast.set(message);
  setTimeout(() => toast.get() === message && toast.set(null), TOAST_TIME);
}

export function Overlays() {
  const message = toast.use();
  return html`${dialog.use()}
    <div class="toasts" role="status">${message && html`<div class="toast ${message.tone}">${message.text}</div>`}</div>`;
}

/** The attributes that disable a control for a user who lacks `right`. */
export function useRight(right) {
  const allowed = rights.use()[right];
  return allowed
    ? {}
    : { disabled: true, title: allowed === false ? "Your role does not allow this" : undefined };
}

export function Action({ needs, icon, children, ...attributes }) {
  return html`<button type="button" ...${attributes} ...${useRight(needs)}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;
}

/** A modal form. `submit(fields)` does the work and returns what to announce; its error stays in the dialog. */
export function Dialog({ title, verb, danger, ready = true, submit, onInput, children }) {
  const element = useRef();
  const [{ busy, error }, setProgress] = useState({});
  useLayoutEffect(() => {
    const opener = document.activeElement;
    element.current.showModal();
    element.current.querySelector("input:not([readonly]), select, textarea")?.focus();
    return () => setTimeout(() => opener?.focus());
  }, []);

  async function onSubmit(event) {
    event.preventDefault();
    setProgress({ busy: true });
    try {
      announce(await submit(Object.fromEntries(new FormData(event.target))));
      closeDialog();
      refresh();
    } catch (error) {
      setProgress({ error });
    }
  }

  return html`<dialog ref=${element} aria-label=${title} onClose=${closeDialog}>
    <form onSubmit=${onSubmit} onInput=${(event) => onInput?.(Object.fromEntries(new FormData(event.currentTarget)))}>
      <h2>${title}</h2>
      <div class="dialog-body">${children}</div>
      ${error && html`<${Notice}>${error.message}<//>`}
      <footer>
        <button type="button" onClick=${closeDialog}>Close</button>
        ${submit && html`<button class=${danger ? "danger" : "primary"} disabled=${busy || !ready}>${verb}</button>`}
      </footer>
    </form>
  </dialog>`;
}

export function confirm({ text, ...props }) {
  openDialog(Dialog, { ...props, danger: true, children: html`<p>${text}</p>` });
}

export function Field({ label, hint, children }) {
  return html`<div class="field">
    <label><span>${label}</span>${children}</label>${hint && html`<small>${hint}</small>`}
  </div>`;
}

export function Check({ label, ...attributes }) {
  return html`<label class="check"><input type="checkbox" ...${attributes} />${label}</label>`;
}
