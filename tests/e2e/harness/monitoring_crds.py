"""Prints the Prometheus operator's resource definitions, rebuilt from its published models."""

import importlib
import json
from typing import Any

GROUP = "monitoring.coreos.com"


def structural(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Kubernetes takes only schemas with one type for each field, and no references."""
    if "$ref" in schema:
        return structural(definitions[schema["$ref"].split("/")[-1]], definitions)
    if "anyOf" in schema:
        choices = [choice for choice in schema["anyOf"] if choice.get("type") != "null"]
        if len(choices) == 1:
            return structural(choices[0], definitions)
    if "type" not in schema:
        return {"x-kubernetes-preserve-unknown-fields": True}
    out = {key: schema[key] for key in ("type", "required", "enum") if key in schema}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            out[key] = structural(schema[key], definitions)
    if "properties" in schema:
        fields = schema["properties"].items()
        out["properties"] = {name: structural(field, definitions) for name, field in fields}
    return out


def definition(kind: str) -> dict[str, Any]:
    models = importlib.import_module("cloudcoil.models.prometheus_operator.v1")
    schema = getattr(models, kind).model_json_schema(by_alias=True)
    spec = structural(schema["properties"]["spec"], schema["$defs"])
    whole = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": whole}],
        },
    }


if __name__ == "__main__":
    for name in ("ServiceMonitor", "PodMonitor", "PrometheusRule"):
        print(json.dumps(definition(name)))
