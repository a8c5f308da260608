"""The tutorial's transcript, and the reference, which UPDATE_SNAPSHOTS=1 generates again from `help`."""

import json
import re

from studio import HUMROLL, ROOT, assert_snapshot

INTRODUCTION = """# The line protocol's reference

`UPDATE_SNAPSHOTS=1 pytest tests/protocol/test_docs.py` generates this page from `help`, which also has the
whole schemas. [The line protocol](protocol.md) has the rules that all operations share.
Fields in bold are required. The reply to a change also has its [`events`](#event), and the
sketch's `revision`.
"""


def test_the_tutorial_runs_and_so_does_the_test_that_it_leaves(sandbox):
    tutorial = ROOT / "docs/reference/tutorial.md"
    requests = len(re.findall("^>", tutorial.read_text(), re.MULTILINE))
    run = sandbox.run("replay", tutorial)
    assert run.stdout == f"{tutorial}: {requests} replies as expected\n", run.stderr

    (sandbox.folder / "kept.md").write_text(tutorial.read_text().partition("Composing an old text")[0])
    assert sandbox.run("replay", "kept.md", "--", HUMROLL, "serve", "tutorial").returncode == 0
    assert sandbox.run("replay", "tutorial/ghosts.replay").returncode == 0


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n" + "".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines
    )


def kind(schema):
    if options := schema.get("oneOf") or schema.get("anyOf"):
        return " or ".join(dict.fromkeys(filter(None, map(kind, options))))
    if "const" in schema:
        return f"`{schema['const']}`"
    types = schema.get("type", "any")
    words = " or ".join(name for name in ([types] if isinstance(types, str) else types) if name != "null")
    return words + (f", {schema['minimum']:g} to {schema['maximum']:g}" if "maximum" in schema else "")


def meaning(schema):
    words = [schema.get("description", "")]
    if schema.get("default") not in (None, "", [], {}):
        words.append(f"Default: `{json.dumps(schema['default'])}`.")
    words += [f"<br>`{it['const']}`: {it['description']}" for it in schema.get("oneOf", []) if "const" in it]
    inner = (schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", []), schema)
    if names := next((it["properties"] for it in inner if isinstance(it, dict) and "properties" in it), None):
        words.append(f"Has {', '.join(f'`{name}`' for name in names)}.")
    return " ".join(words).strip().removeprefix("<br>")


def fields(title, schema, required=(), left_out=()):
    rows = [
        [f"**`{name}`**" if name in required else f"`{name}`", kind(field), meaning(field)]
        for name, field in schema.get("properties", {}).items()
        if name not in left_out
    ]
    return table([title, "Type", "Meaning"], rows) if rows else ""


def operation(entry):
    arguments = entry["arguments"]
    effect = " A change." * ("events" in entry["result"].get("properties", {}))
    request = fields("Request", arguments, arguments.get("required", ()))
    reply = fields("Reply", entry["result"], left_out=("events", "revision") if effect else ())
    return f"{entry['description']}{effect}\n{request}{reply}"


def kernel(entry):
    def values(param):
        return ", ".join(param.get("choices", [])) or (
            "{min:g} to {max:g}".format(**param) if "min" in param else ""
        )

    rows = [
        [f"`{it['name']}`", f"`{json.dumps(it['value'])}`", values(it), it["about"]] for it in entry["params"]
    ]
    return f"{entry['description']}\n{table(['Param', 'Default', 'Values', 'Meaning'], rows)}"


def of_type(entry):
    schema = entry["schema"]
    return (
        meaning({it: schema[it] for it in ("description", "oneOf") if it in schema})
        + "\n"
        + fields("Field", schema, schema.get("required", ()))
    )


def test_the_reference_is_current(sandbox):
    humroll = sandbox.on_stdio()
    index = humroll("help")

    def entries(group):
        found = ([entry := humroll("help", name=name), *entry.get("also", [])] for name in index[group])
        return [next(it for it in same_name if it["kind"] + "s" == group) for same_name in found]

    def sections(entries, body):
        return "".join(f"\n### {entry['name']}\n\n{body(entry)}" for entry in entries)

    functions = [[f"`{it['usage']}`", it["grant"] or "", it["description"]] for it in entries("functions")]
    page = [
        INTRODUCTION,
        "\n## Operations\n" + sections(entries("operations"), operation),
        "\n## Topics\n" + sections(entries("topics"), "{description}\n\n```\n{example}```\n".format_map),
        "\n## Script functions\n" + table(["Call", "Grant", "Gives or does"], functions),
        "\n## Kernels\n\nThe native ones are in [the sketch format](sketch-format.md#kernels).\n",
        sections((it for it in entries("kernels") if it["origin"] == "shipped"), kernel),
        "\n## Types\n" + sections((it for it in entries("types") if "schema" in it), of_type),
    ]
    assert_snapshot(ROOT / "docs/reference/protocol-reference.md", "".join(page))
