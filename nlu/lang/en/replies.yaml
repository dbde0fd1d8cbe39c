# What the bot says. It takes a sentence's variants in turn, so as not to repeat itself.
# domain.yaml can replace any of them under `language: wording:`, with any of the placeholders that it has here.
hello: [Hello!, Hi there!, Hello again!]
opening: [What are you looking for?, What can I find for you?, Tell me what you have in mind.]
bye: [Goodbye!, Take care!, Bye for now!]
bye_booked: [Enjoy! Goodbye., "Thank you, and goodbye!", All the best!]
preference: ["I'll start with the {best}.", "The {best} will come first.", "I'll look for the {best}."]
question_kept: ["I'll tell you the {label} once we have a match.", "I can give you the {label} when we have found one.", "The {label} will follow with my first suggestion."]
echo: ["Lovely, {wishes}.", "Okay, {wishes}.", "Right, {wishes}.", "Good, {wishes}."]
noted: [Thank you., Thanks., Got that.]
doubt: ["I'm not sure that I got the {label}.", "Let me make sure of the {label}.", "I may have the {label} wrong."]
ask: ["Which {label} would you like?", "Do you have a preference for the {label}?", "What about the {label}?"]
ask_yes_no: ["{label}: yes, no, or don't you mind?", "What about {label}, yes or no?", "Should it be yes or no for {label}?"]
ask_detail:
  - Could you give me the {label}?
  - I still need the {label}.
  - Please tell me the {label}.
confirm: ["Just to check: {wish}?", "So that's {wish}, is that right?", "Did you mean {wish}?"]
anything_else:
  - Anything else that matters to you?
  - Any other wishes?
  - Anything more before I look?
  - Is there more that I should know?
after_booking: [Is there anything else I can do for you?, Can I help with anything more?, Anything else?]
choose: ["By “{text}”, do you mean {readings}?", "Is “{text}” {readings}?", "Which is “{text}”: {readings}?"]
offer: ["I found {matches} matches. How about {row}?", "One of {matches} that fit is {row}.", "Out of {matches} matches, I suggest {row}."]
offer_next: ["Another of the {matches} is {row}.", "There is also {row}.", "Or how about {row}?"]
offer_only: ["The only match is {row}.", "Just one fits: {row}.", "That leaves {row}."]
offer_best: ["Of {matches} matches, the {best} is {row}.", "The {best} is {row}.", "For the {best}, I have {row}."]
offer_picked: ["Here is {row}.", "That's {row}.", "This is {row}."]
offer_again: ["That was all {matches} matches, so back to {row}.", "You have seen all {matches}. The first was {row}.", "There are no more, so here is {row} again."]
book_it: ["Shall I book it{details}?", "Would you like it{details}?", "Should I book this one{details}?", "Do you want me to book it{details}?"]
book_this: ["Shall I book {name}{details}?", "Would you like to book {name}{details}?", "Should I go ahead with {name}{details}?"]
choose_it: ["Will that do{details}?", "Is that the one{details}?", "Shall we go with it{details}?"]
choose_this: ["Shall we go with {name}{details}?", "Will {name} do{details}?", "Is it to be {name}{details}?"]
chosen:
  - Good, that's the {noun}. I will book everything together at the end.
  - That settles the {noun}. Nothing is booked yet.
  - I have noted that {noun}, and will book it with the rest.
reopened: ["The {noun} that you chose no longer fits.", "That calls for another {noun}.", "We need a different {noun} now."]
next_task: ["Now for the {noun}.", "On to the {noun}.", "About the {noun}."]
anything_about: ["What matters to you about the {noun}?", "Any other wishes for the {noun}?", "Anything more about the {noun}?"]
book_together:
  - Shall I book it together with {others}{details}?
  - Would you like it along with {others}{details}?
  - Should I book this and {others}{details}?
booked: ["Done! I have booked {row}{details}.", "That's booked: {row}{details}.", "All set: I have booked {row}{details}."]
answer: ["The {label} for {name} is {value}.", "For {name}, the {label} is {value}.", "{name} has the {label} {value}."]
answer_list: ["{name} lists {value}.", "For {name} I have {value}.", "What {name} lists is {value}."]
answer_yes_no: ["{label} for {name}: {value}.", "For {name}, {label} is a {value}.", "On {label}, {name} says {value}."]
answer_with: ["Yes, {name} has {label}.", "It does: {name} has {label}.", "Yes, there is {label} at {name}."]
answer_without: ["No, {name} has no {label}.", "Sorry, there is no {label} at {name}.", "No, {name} comes without {label}."]
answer_is: ["Yes, {name} is {label}.", "It is: {name} is {label}."]
answer_is_not: ["No, {name} is not {label}.", "Sorry, {name} isn't {label}."]
answer_has: ["Yes, {name} lists {about}.", "It does: {about} is listed for {name}.", "Yes, {about} is on the list for {name}."]
answer_lacks:
  - "{about} isn't listed for {name}, so I can't say. It lists {value}."
  - I see no {about} for {name}, only {value}.
  - The list for {name} has {value}, and doesn't mention {about}.
answer_empty: ["I have no {label} listed for {name}.", "The {label} isn't listed for {name}.", "Sorry, I don't know the {label} for {name}."]
results: ["Here are {shown} of the {matches} matches:{rows}", "These are {shown} of the {matches}:{rows}", "Take a look at {shown} of the {matches}:{rows}"]
results_all: ["Here is all that matches:{rows}", "This is the whole list:{rows}", "That comes to just this:{rows}"]
results_again: [That was all of them., There are no more., You have seen them all.]
which_one: [Which would you like?, Does one of them appeal?, Tell me the number of one that you like.]
no_match: ["Sorry, nothing matches ({wishes}). The nearest:{rows}", "There is no match ({wishes}). These come closest:{rows}", "I'm afraid that nothing fits ({wishes}). Close to it:{rows}"]
no_match_left: ["Sorry, nothing else that I can book matches ({wishes}). The nearest:{rows}", "There is no other match ({wishes}). These come closest:{rows}", "No others fit ({wishes}). Close to it:{rows}"]
nothing_left: ["Sorry, there is nothing left to book.", I have nothing more to offer., Everything is gone for now.]
pick_or_change: ["Pick one, or change what you are looking for.", "Would one of those do, or shall we change something?", You can take one of these or ask for something different.]
not_understood: ["Sorry, I didn't understand that.", "I'm afraid I didn't follow.", "That one is beyond me, sorry.", "I couldn't make that out."]
so_far: ["So far I have {wishes}.", "We are looking for {wishes}.", "You have asked for {wishes}."]
examples: ["You could say {examples}.", "Try something like {examples}.", "I would understand {examples}."]
help:
  - I can help you find and book {thing}, and I can search by {columns}.
  - Tell me what you want by {columns}, and I will find {thing} for you.
  - I look for {thing} by {columns}. You can also ask for a list, start over or cancel.
unsure: ["To be sure, I need a plain yes or no.", "Please say yes or no, or tell me what to change.", "I will go on only after a plain yes."]
unsearchable: ["I can't search by “{text}”.", "I have no way to take “{text}” into account.", "“{text}” isn't something I can look for."]
unanswerable: ["I have no information about “{text}”.", "I can't tell you about “{text}”.", "“{text}” isn't in my records."]
from_document: ["“{sentence}” (from {source})"]
asked_before: ["You asked “{question}”", "Back to “{question}”", "On your question “{question}”"]
no_answer: ["Sorry, I don't know the answer to that.", "I don't know that one, I'm afraid.", "That I don't know, sorry."]
depends_on_row: ["That depends on which one, so I'll tell you when we have a match.", "It varies, so I'll answer that once we have found one.", "I'll come back to that with my first suggestion."]
human: ["You can reach a person here: {contact}", "For a person, try this: {contact}", "A person can help you at {contact}"]
no_human: ["I'm a bot, and I can't put you through to a person.", "Sorry, there is no person that I can hand you to.", I have no way to reach a person for you.]
no_reply: ["Sorry, I can't help with that.", That isn't something I can do., I have no answer to that one.]
options: ["For {label}{among} I have {values}.", "The choices for {label}{among} are {values}.", "{label}{among} can be {values}."]
span: ["The {label}{among} runs from {low} to {high}.", "For {label}{among} I have from {low} up to {high}.", "{label}{among} lies between {low} and {high}."]
no_options: ["I have no {label} listed.", "The {label} isn't filled in anywhere.", "There is nothing under {label}."]
comparison: ["The {best} is {rows}.", "Of those, the {best} is {rows}.", "For the {best}, take {rows}."]
no_comparison: ["I have no {label} to compare.", "I can't compare those by {label}.", "The {label} isn't listed for them."]
time_passed: ["It is already past {time} today, so I need a later time or another day.", "Today at {time} has gone by. Please pick a later time or another day."]
offer_passed: ["Sorry, the day or time of that one has now passed.", "It is too late for that one now, sorry."]
unusable_detail: ["For the {label} I need {needed}.", "The {label} has to be {needed}.", "I can only take {needed} as the {label}."]
cancelled: ["All right, I have dropped this search. That does not undo any booking.", "Okay, that search is dropped. It changes no booking."]
no_booking: ["There is no booking here that I can cancel, so I have changed nothing."]
already_booked: ["That is booked already, and I can't cancel it here.", "Sorry, I can't undo a booking.", The booking has been made and I can't take it back.]
booking_refused: ["Sorry, that one could not be booked.", That one wasn't available after all., "I couldn't get that one, sorry."]
booking_stands: ["Your booking stands as it is, and this is a new one.", "That booking is unchanged, and we are starting another.", "I'll keep that booking and begin a new one."]
booking_unknown: [I do not know whether the booking went through. Please check before you book again.]
recall: ["I have booked {row}{details}.", "Your booking is {row}{details}."]
nothing_booked: [I see no booking in this conversation., Nothing has been booked in this conversation.]
booked_earlier: ["Your earlier booking stands, but I can't look it up or change it here."]
cannot_change: ["Sorry, I can't change a booking here, so it stands as it is. You could have it cancelled and book again, or ask for a person."]
nothing_to_change: ["I see no booking in this conversation, so I have changed nothing."]
booked_together: ["Sorry, I can only book the {nouns} together.", "The {nouns} are booked together, so I can't leave one out."]
not_alone: ["That would leave nothing at all."]
skipped: ["All right, no {noun}.", "Fine, without the {noun}."]
total: ["That comes to {total} in all.", "The total is {total}."]
cells: ["Here is the {label} for each:{rows}"]
unknown_row: ["I can't find “{text}”.", "I have nothing called “{text}”."]
smalltalk_bot: ["I'm a bot, not a person.", "I'm an automated assistant."]
smalltalk_chat: ["I'm not much of a talker, but I'm glad to help.", "Happy to help."]
smalltalk_joke: ["I'm no good at jokes, I'm afraid.", "Jokes are beyond me, sorry."]
smalltalk_praise: ["That's kind, thank you.", Thank you!]
smalltalk_insult: ["I'm sorry that I haven't been more help.", "Sorry, I'll try to do better."]
smalltalk_complaint: ["I'm sorry to hear that.", "I'm sorry about that."]
smalltalk_offtopic: ["That's not something I can help with, I'm afraid.", "I can't help with that one, sorry."]
