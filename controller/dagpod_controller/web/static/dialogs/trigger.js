// Starts a run, with a form that is made from the Dag's params and their schemas.

import { api, post } from "../lib/api.js";
import { instantOf } from "../lib/format.js";
import { zone } from "../lib/preferences.js";
import { useQuery } from "../lib/query.js";
import { go } from "../lib/router.js";
import { runHref } from "../lib/runs.js";
import { html, useEffect } from "../lib/ui.js";
import { Dialog, Field } from "../parts/actions.js";
import { Loaded, Notice } from "../parts/basics.js";

/**
 * How a param is edited: its control, the control's `initial` text, and `toJson` for what was entered.
 * Values travel as JSON text, so that a large integer stays exact.
 */
function editorOf({ schema, value }) {
  const parsed = value == null ? null : JSON.parse(value);
  const types = [schema.type ?? (parsed === null ? "string" : typeof parsed)].flat();
  const nullable = types.includes("null") || value === "null";
  const [type, other] = types.filter((each) => each !== "null");
  const required = !nullable && (value == null || type !== "string");
  const orNull = (toJson) => (text) => (text === "" && nullable ? "null" : toJson(text));
  const text = parsed === null ? "" : value;

  const choices = schema.enum ?? (type === "boolean" && !other && [true, false]);
  if (choices) {
    const options = choices.map((choice) => [
      JSON.stringify(choice),
      typeof choice === "string" ? choice : JSON.stringify(choice),
    ]);
    const initial = parsed === null ? "" : JSON.stringify(parsed);
    const control = (name) => html`<select name=${name} required=${!nullable}>
      ${(nullable || !initial) && html`<option value="" />`}
      ${options.map(([json, label]) => html`<option value=${json} defaultSelected=${json === initial}>${label}</option>`)}
    </select>`;
    return { initial, control, toJson: orNull(String) };
  }
  if ((type === "integer" || type === "number") && !other) {
    const control = (name) => html`<input name=${name} type="number" step=${type === "integer" ? 1 : "any"}
      min=${schema.minimum} max=${schema.maximum} required=${required} defaultValue=${text} />`;
    return {
      initial: text,
      control,
      toJson: orNull((digits) => (/^-?[1-9]\d*$/.test(digits) ? digits : String(Number(digits)))),
    };
  }
  const isText = type === "string" && !other;
  const initial = isText ? String(parsed ?? "") : text;
  const attributes = {
    required,
    defaultValue: initial,
    minlength: schema.minLength,
    maxlength: schema.maxLength,
  };
  const control = (name) =>
    isText && !initial.includes("\n") && schema.format !== "multiline"
      ? html`<input name=${name} type=${schema.format === "date" ? "date" : "text"} autocomplete="off" ...${attributes} />`
      : html`<textarea name=${name} rows=${Math.min(8, initial.split("\n").length + 1)} spellcheck=${false} ...${attributes} />`;
  return { initial, control, toJson: orNull(isText ? JSON.stringify : String) };
}

export function TriggerDialog({ dag }) {
  const query = useQuery(api(["dags", dag.name]));
  const params = query.data?.params.map((param, position) => ({
    ...param,
    ...editorOf(param),
    field: `param${position}`,
  }));

  // The fields arrive after the dialog has opened.
  useEffect(() => document.querySelector("dialog :is([name=param0], .primary)")?.focus(), [Boolean(params)]);

  async function submit(fields) {
    const changed = params.filter(({ field, initial, value }) => value == null || fields[field] !== initial);
    const run = await post(api(["dags", dag.name, "trigger"]), {
      params: Object.fromEntries(changed.map(({ name, field, toJson }) => [name, toJson(fields[field])])),
      conf: fields.conf,
      logicalDate: fields.logicalDate ? instantOf(fields.logicalDate) : null,
    });
    go(runHref(run));
    return `Started ${run.name}`;
  }

  return html`<${Dialog} title="Trigger ${dag.id}" verb="Trigger" ready=${!!params} submit=${submit}>
    ${dag.error && html`<${Notice} tone="warn" title="The run will wait until the Dag is valid">${dag.error}<//>`}
    <${Loaded} query=${query}>
      ${() =>
        params.map(({ name, schema, field, control }) => {
          const hint = schema.description && String(schema.description);
          return html`<${Field} key=${name} label=${String(schema.title ?? name)} hint=${hint}>${control(field)}<//>`;
        })}
    <//>
    <details open=${params?.length === 0}>
      <summary>Logical date and other values</summary>
      <${Field} label="Logical date" hint="In ${zone.get()}. Empty: now."><input name="logicalDate" type="datetime-local" /><//>
      <${Field} label="More conf" hint="A mapping in JSON or YAML."><textarea name="conf" rows="3" spellcheck=${false} /><//>
    </details>
  <//>`;
}
