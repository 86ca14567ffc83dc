"""Write the JSON schemas of the config and the verdict, from their models."""

import json

from council.jobs.config_model import schema
from council.jobs.files import HOME
from council.report.verdict import Verdict

for name, content in {"config": schema(), "verdict": Verdict.model_json_schema()}.items():
    text = json.dumps(content, indent=1, ensure_ascii=False)
    (HOME / "workflow" / "schemas" / f"{name}.schema.json").write_text(text + "\n", "utf-8")
