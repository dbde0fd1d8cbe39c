# What the bot says with `language: {booking: request}`, in place of the sentences of the same names in replies.yaml.
bye_booked: ["Thank you, and goodbye!", All the best!]
book_it: ["Shall I send a request for it{details}?", "Would you like me to request it{details}?", "Should I request this one{details}?"]
book_this: ["Shall I send a request for {name}{details}?", "Would you like me to request {name}{details}?"]
chosen: ["Good, that's the {noun}. I will send one request at the end.", "That settles the {noun}. Nothing is sent yet."]
book_proposal: ["Shall I send a request for {row}{details}?"]
change_it: ["Shall I ask to change your request from {old} to {new}?"]
changed: ["Your request is now for {new}. It is not confirmed yet."]
book_together: ["Shall I request it together with {others}{details}?", "Should I send a request for this and {others}{details}?"]
booked:
  - I have sent your request for {row}{details}. It is not confirmed yet.
  - "Your request has been sent, and still has to be confirmed: {row}{details}."
no_match_left: ["Sorry, nothing else that I can request matches ({wishes}). The nearest:{rows}", "No others fit ({wishes}). Close to it:{rows}"]
nothing_left: [I have nothing more to offer., Everything is gone for now.]
help:
  - I can help you find and request {thing}, and I can search by {columns}.
  - I look for {thing} by {columns}. You can also ask for a list, start over or cancel.
cancelled: ["All right, I have dropped this search. That does not withdraw any request."]
no_booking: ["There is no request here that I can withdraw, so I have changed nothing."]
already_booked: ["The request has been sent, and I can't withdraw it here.", "Sorry, I can't take a request back."]
booking_refused: ["Sorry, I can't take a request for that one.", That one wasn't available after all.]
booking_stands: ["Your request stands as it is, and this is a new one.", "That request is unchanged, and we are starting another."]
booking_unknown: [I do not know whether the request went through. Please check before you send another.]
recall: ["I have sent your request for {row}{details}."]
nothing_booked: [I see no request in this conversation.]
booked_earlier: ["Your earlier request stands, but I can't look it up or change it here."]
cannot_change: ["Sorry, I can't change a request here, so it stands as it is. You could have it withdrawn and send another, or ask for a person."]
nothing_to_change: ["I see no request in this conversation, so I have changed nothing."]
booked_together: ["Sorry, I can only request the {nouns} together."]
