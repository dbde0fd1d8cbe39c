"""Text to acts, and acts to text. `language.English` joins the two. The data is in english/.

Words and slots   tokens, quantities, topics, lexicon
Reading           reader > parser > tagger (features, recurrent) > spans (slot_choice) > wishes > linking
                  (dssm) > joining; commands, choosing, consent, free_text and relevance for special turns
Side questions    side_questions > clauses, detection, row_names; answers > matching, documents
Replying          wording, phrases
Writing as users  lessons > speaker > fragments > drafts, with grammar, amounts and labels
Learning          teaching > learning, into a model; pretrained, encoder and graph
Owners' intents   labelled, intents, intent_learning
"""

import os

# These libraries report their use to their makers, and read the switch only once, as they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
