"""Text to acts, and acts to text. `language.English` joins the two. The English data is in lang/en/."""

import os

# These libraries report their use to their makers, and read the switch only once, as they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
