"""KubernetesPodOperator, whose pod is the task's own: there is no second pod to watch it."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dagpod.sdk import findings
from dagpod.sdk.compiler import pods
from dagpod.sdk.operator import BaseOperator
from dagpod.sdk.rendering import texts_in
from dagpod.sdk.values import Json, duration, listed, seconds, stated
from dagpod.templating.fields import is_template, map_texts

XCOM_FILE = "/airflow/xcom/return.json"
_REFERENCE = re.compile(r"(?P<template>\{\{.*?\}\}|\{%.*?%\})|\$\$|\$\((?P<name>[\w.-]+)\)", re.DOTALL)


@dataclass
class Secret:
    """A Kubernetes Secret, as one variable, as all of its keys' variables, or as a volume."""

    deploy_type: str
    deploy_target: str | None
    secret: str
    key: str | None = None
    items: Sequence[Any] | None = None


class _Watching(BaseOperator):
    """Takes the arguments about how Airflow names, watches and removes the pod, which the controller does."""

    def __init__(
        self,
        *,
        name: str | None = None,
        random_name_suffix: bool = True,
        in_cluster: bool | None = None,
        get_logs: bool = True,
        container_logs: object = None,
        init_container_logs: object = None,
        log_events_on_failure: bool = False,
        log_events_on_startup: bool = True,
        log_pod_spec_on_failure: bool = True,
        logging_interval: float | None = None,
        is_delete_operator_pod: bool | None = None,
        on_finish_action: str = "delete_pod",
        reattach_on_restart: bool = True,
        durable: bool = True,
        deferrable: bool = False,
        poll_interval: float = 2,
        startup_check_interval_seconds: float = 5,
        base_container_name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.name = name


class KubernetesPodOperator(_Watching):
    """Runs any image, as a `container` task."""

    template_fields: Collection[str] = ("image", "cmds", "arguments", "env_vars")
    runs_in_pod = False

    def __init__(
        self,
        *,
        image: str | None = None,
        cmds: Sequence[str] | None = None,
        arguments: Sequence[str] | None = None,
        env_vars: Any = None,
        env_from: Sequence[Any] | None = None,
        secrets: Sequence[Secret] | None = None,
        configmaps: Sequence[str] | None = None,
        volumes: Sequence[Any] | None = None,
        volume_mounts: Sequence[Any] | None = None,
        container_resources: Any = None,
        resources: Any = None,
        labels: Mapping[str, str] | None = None,
        annotations: Mapping[str, str] | None = None,
        image_pull_policy: str | None = None,
        image_pull_secrets: Any = None,
        service_account_name: str | None = None,
        automount_service_account_token: bool | None = None,
        security_context: Any = None,
        container_security_context: Any = None,
        node_selector: Mapping[str, str] | None = None,
        node_selectors: Mapping[str, str] | None = None,
        affinity: Any = None,
        tolerations: Sequence[Any] | None = None,
        init_containers: Sequence[Any] | None = None,
        priority_class_name: str | None = None,
        runtime_class_name: str | None = None,
        schedulername: str | None = None,
        host_aliases: Sequence[Any] | None = None,
        dnspolicy: str | None = None,
        dns_config: Any = None,
        termination_grace_period: int | None = None,
        active_deadline_seconds: int | None = None,
        startup_timeout_seconds: int | None = None,
        schedule_timeout_seconds: int | None = None,
        full_pod_spec: Any = None,
        pod_template_dict: Mapping[str, Any] | None = None,
        pod_template_file: str | None = None,
        do_xcom_push: bool = False,
        xcom_push: bool = False,
        namespace: str | None = None,
        config_file: str | None = None,
        kubernetes_conn_id: str | None = None,
        cluster_context: str | None = None,
        hostnetwork: bool = False,
        ports: Sequence[Any] | None = None,
        skip_on_exit_code: object = None,
        callbacks: object = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(do_xcom_push=do_xcom_push or xcom_push, **kwargs)
        self.image = image
        self.cmds = cmds
        self.arguments = arguments
        self.env_vars = env_vars or {}
        self.env_from = list(env_from or [])
        self.secrets = list(secrets or [])
        self.configmaps = list(configmaps or [])
        self.volumes = list(volumes or [])
        self.volume_mounts = list(volume_mounts or [])
        self.container_resources = container_resources or resources
        self.namespace = namespace
        self.pod_template_file = pod_template_file
        self._templates = [pod_template_dict, full_pod_spec]
        self._start_timeout = max(startup_timeout_seconds or 0, schedule_timeout_seconds or 0)
        self._deadline = active_deadline_seconds
        if isinstance(image_pull_secrets, str):
            image_pull_secrets = [{"name": name.strip()} for name in image_pull_secrets.split(",")]
        self._settings = stated(
            labels=labels,
            annotations=annotations,
            imagePullPolicy=image_pull_policy,
            imagePullSecrets=image_pull_secrets,
            serviceAccountName=service_account_name,
            securityContext=security_context,
            containerSecurityContext=container_security_context,
            nodeSelector=node_selector or node_selectors,
            affinity=affinity,
            tolerations=tolerations,
            initContainers=init_containers,
            priorityClassName=priority_class_name,
            runtimeClassName=runtime_class_name,
            schedulerName=schedulername,
            hostAliases=host_aliases,
            dnsPolicy=dnspolicy,
            dnsConfig=dns_config,
            terminationGracePeriodSeconds=termination_grace_period,
        )
        if automount_service_account_token is not None:
            self._settings["automountServiceAccountToken"] = automount_service_account_token
        if where := stated(
            namespace=namespace, config_file=config_file, kubernetes_conn_id=kubernetes_conn_id
        ):
            findings.warn(
                f"the pod runs in its Dag's cluster and namespace, whatever {' and '.join(where)} may say: "
                "apply the Dag where the pod's service account, Secrets and volumes are"
            )
        for argument, value, advice in (
            ("cluster_context", cluster_context, "install dagpod in that cluster, and apply the Dag there"),
            ("hostnetwork", hostnetwork, "reach the host through a Service"),
            ("ports", ports, "remove it, since a pod listens on a port without declaring it"),
            ("skip_on_exit_code", skip_on_exit_code, "decide in a ShortCircuitOperator before this task"),
            ("callbacks", callbacks, "use on_success_callback and on_failure_callback"),
        ):
            if value:
                findings.refuse(f"KubernetesPodOperator({argument}=...) is not supported: {advice}")

    def plain_body(self) -> Json | None:
        container: Json = {}
        pod: Json = {}
        for template in filter(None, [self._template_from_file(), *self._templates]):
            main, settings = pods.split(template)
            container, pod = container | main, pods.merged(pod, settings)
        pod = pods.merged(pod, pods.as_json(self._settings | self._mounts_and_sources()))
        if self.container_resources:
            pod["resources"] = pods.resources(self.container_resources)
        container |= stated(image=self.image, command=self.cmds, args=self.arguments)
        if "image" not in container:
            raise ValueError("KubernetesPodOperator needs an `image`")
        for field in ("command", "args"):
            if not isinstance(container.get(field, []), list | tuple):
                raise ValueError(
                    f"the container's {field} must be a list, whose entries may be templates or results"
                )
        from_pod = {entry["name"] for entry in pod.get("env", ())}
        env: Json = {}
        for name, value in self._plain_env().items():
            env[name] = _expanded(value, env, from_pod)
        for field in container.keys() & {"command", "args"}:
            container[field] = _expanded(container[field], env, from_pod)
        limits = [seconds(limit) for limit in (self._deadline, self.execution_timeout) if limit]
        return stated(
            container=container | stated(outputPath=self.do_xcom_push and XCOM_FILE),
            output=self.do_xcom_push and "JSON",
            env=env,
            pod=_without_templates(pod),
            startTimeout=duration(self._start_timeout or None),
            timeout=duration(min(limits, default=None)),
        )

    def _template_from_file(self) -> Any:
        if not self.pod_template_file:
            return None
        import yaml

        with open(os.path.join(self.dag.folder, self.pod_template_file), encoding="utf-8") as file:
            return yaml.safe_load(file)

    def _env_entries(self) -> list[Json]:
        if isinstance(self.env_vars, Mapping):
            return [{"name": name, "value": value} for name, value in self.env_vars.items()]
        if not isinstance(self.env_vars, list | tuple):
            raise ValueError("env_vars must be a dict or a list, whose values may be templates or results")
        return [pods.as_json(entry) for entry in self.env_vars]

    def _plain_env(self) -> Json:
        entries = [entry for entry in self._env_entries() if "valueFrom" not in entry]
        return {entry["name"]: str(entry.get("value", "")) for entry in entries}

    def _mounts_and_sources(self) -> Json:
        env = [entry for entry in self._env_entries() if "valueFrom" in entry]
        sources = [*self.env_from, *({"configMapRef": {"name": name}} for name in self.configmaps)]
        volumes, mounts = list(self.volumes), list(self.volume_mounts)
        for number, secret in enumerate(self.secrets):
            if secret.deploy_type == "volume":
                name = f"secret-{number}"
                volumes.append(
                    {"name": name, "secret": stated(secretName=secret.secret, items=listed(secret.items))}
                )
                mounts.append({"name": name, "mountPath": secret.deploy_target, "readOnly": True})
            elif secret.key and secret.deploy_target:
                source = {"secretKeyRef": {"name": secret.secret, "key": secret.key}}
                env.append({"name": secret.deploy_target.upper(), "valueFrom": source})
            else:
                sources.append({"secretRef": {"name": secret.secret}})
        return stated(env=env, envFrom=sources, volumes=volumes, volumeMounts=mounts)


def _expanded(value: Any, env: Mapping[str, str], from_pod: Collection[str]) -> Any:
    """Does the kubelet's work on `$(NAME)` and `$$`, since a task's text reaches its container unchanged."""

    def replace(found: re.Match[str]) -> str:
        name = found["name"]
        if found["template"]:
            inner = (each["name"] for each in _REFERENCE.finditer(found[0][1:]))
            name = next((each for each in inner if each and (each in env or each.isupper())), None)
        elif name is None:
            return "$"
        elif name in env and name not in from_pod:
            return env[name]
        if name and (name in env or name in from_pod or name.isupper()):
            raise ValueError(
                f"$({name}) is not expanded, as only the values of env_vars are, and outside {{{{ }}}}: "
                f'run the command with `sh -c`, and write "${name}"'
            )
        return found[0]

    return map_texts(value, lambda text: _REFERENCE.sub(replace, text))


def _without_templates(pod: Json) -> Json:
    for field in (field for field, value in pod.items() if any(map(is_template, texts_in(value)))):
        raise ValueError(
            f"a template in the pod's {field} is not supported: "
            "only the image, cmds, arguments and env_vars are templates, so write the value out"
        )
    return pod
