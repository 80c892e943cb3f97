// Starts the UI: the sign-in page, or the frame around the view that the address names.

import { api, checkSession, session } from "./lib/api.js";
import { listenForKeys } from "./lib/keys.js";
import { connection, follow } from "./lib/live.js";
import { theme, visited, zone } from "./lib/preferences.js";
import { useQuery } from "./lib/query.js";
import { go, href, route } from "./lib/router.js";
import { html, render, useEffect, useErrorBoundary, useLayoutEffect } from "./lib/ui.js";
import { openDialog, Overlays, rights } from "./parts/actions.js";
import { Empty } from "./parts/basics.js";
import { Shortcuts, Sidebar } from "./parts/sidebar.js";
import { Assets } from "./views/assets.js";
import { Audit } from "./views/audit.js";
import { Backfills } from "./views/backfills.js";
import { DagPage } from "./views/dag.js";
import { Dags } from "./views/dags.js";
import { RunPage } from "./views/run.js";
import { Runs, SlaMisses } from "./views/runs.js";
import { Connections, Pools, Variables } from "./views/settings.js";
import { SignIn } from "./views/sign-in.js";

const REMEMBERED_NAMESPACES = 20;

const SECTIONS = [
  { path: "dags", label: "Dags", key: "d", View: Dags, Item: DagPage },
  { path: "runs", label: "Runs", key: "r", View: Runs, Item: RunPage },
  { path: "sla", label: "SLA misses", key: "s", View: SlaMisses },
  { path: "backfills", label: "Backfills", key: "b", View: Backfills },
  { path: "assets", label: "Assets", key: "a", View: Assets },
  { path: "pools", label: "Pools", key: "p", View: Pools },
  { path: "variables", label: "Variables", key: "v", View: Variables },
  { path: "connections", label: "Connections", key: "c", View: Connections },
  { path: "audit", label: "Audit log", key: "l", View: Audit },
];

const BANNERS = {
  lost: "Connection lost. What you see may be out of date. Reconnecting…",
  refused: "Your role cannot read this namespace. Choose another at the top of the sidebar.",
};

const showShortcuts = () => openDialog(Shortcuts, { sections: SECTIONS });

function CurrentView({ path: [first = "dags", name, tab] }) {
  const [error] = useErrorBoundary((error) => reportError(error));
  const section = SECTIONS.find(({ path }) => path === first);
  const View = name ? section?.Item : section?.View;
  if (error) return html`<${Empty} icon="warning" title="This page could not be drawn">${error.message}<//>`;
  if (View) return html`<${View} name=${name} tab=${tab} />`;
  return html`<${Empty} title="There is no such page"><a href=${href(["dags"])}>Go to the Dags</a><//>`;
}

function Namespace({ namespace, path }) {
  const state = connection.use();
  const allowed = useQuery(api(["rights"])).data;
  useLayoutEffect(follow, []);
  useLayoutEffect(() => rights.set(allowed ?? {}), [allowed]);
  useEffect(() => listenForKeys(SECTIONS, showShortcuts), []);
  useEffect(() => {
    if (connection.get() === "live")
      visited.set([...new Set([namespace, ...visited.get()])].slice(0, REMEMBERED_NAMESPACES));
  }, [state]);

  return html`<a class="skip" href="#content">Skip to the content</a>
    <${Sidebar} sections=${SECTIONS} showShortcuts=${showShortcuts} />
    <main id="content" tabindex="-1">
      ${BANNERS[state] && html`<div class="banner" role="alert">${BANNERS[state]}</div>`}
      <${CurrentView} key=${`${path.slice(0, 2)} ${zone.use()}`} path=${path} />
    </main>
    <${Overlays} />`;
}

function App() {
  const who = session.use();
  const { namespace, path } = route.use();
  document.documentElement.dataset.theme = theme.use();
  useEffect(() => {
    if (!who?.user || namespace) return;
    const first = (who.signIn !== "link" && visited.get()[0]) || who.namespace;
    go(href(["dags"], {}, first), { replace: true });
  }, [who, namespace]);

  if (who && !who.user) return html`<${SignIn} ...${who} />`;
  return who && namespace && html`<${Namespace} key=${namespace} namespace=${namespace} path=${path} />`;
}

if (!session.get()) checkSession();
render(html`<${App} />`, document.getElementById("app"));
