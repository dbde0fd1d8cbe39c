# What the bot says in a find task, in place of the sentences of the same names in replies.yaml.
opening: [What do you remember about it?, Tell me anything that you remember., "What comes to mind, even vaguely?"]
bye: [I hope that helped. Goodbye!, Take care!, Bye for now!]
question_kept: ["I can tell you the {label} once you pick one.", "Pick one from my list, and I'll give you the {label}."]
echo: ["Okay, {wishes}.", "Right, {wishes}.", "So, {wishes}."]
doubt: ["Let me make sure of the {label}.", "Once more, just in case."]
ask: ["What was the {label}, if you remember?", "What would you say the {label} was?"]
ask_yes_no: ["{label}: yes, no, or don't you know?", "What about {label}, yes or no?"]
results: &results ["These are the likeliest, best first:{rows}", "It may be one of these:{rows}", "Next I would guess:{rows}"]
results_all: *results
results_again: ["That was every one, so I'll start again."]
which_one: ["Is it one of them? If not, we can go on.", "Is it there?", "Does one of those ring a bell?"]
offer: &offer ["Here is {row}.", "That's {row}.", "This is {row}."]
offer_next: *offer
offer_only: *offer
book_it: [Is it the one?, Is that what you had in mind?]
book_this: ["Is {name} the one?", "Is {name} what you had in mind?"]
help:
  - I can help you find {thing} that you half remember, by {columns}. A guess will do.
  - Tell me what you remember, by {columns}, and I will list the likeliest. If you don't know, just say so.
unsure: [Take your time., No hurry.]
cancelled: ["All right, I have dropped that.", Cancelled.]
# The first question about a column with one of these topics.
ask_creator: ["Who was the {label}?"]
ask_cast: [Who was in it?]
ask_year: ["Roughly which {label} was it?"]
ask_date: ["Roughly when was the {label}?"]
