# What a server says besides the bot's replies. {booking} is the word that `language: booking:` chooses.
nouns: {booking: booking, request: request}
notices:
  reference: Your reference is {reference}.
  unknown_reference: If you ask about it, quote {reference}.
  booking_failed: Sorry, the {booking} failed on our side. I have kept your choices for another try.
  sold_out: Sorry, that one is no longer available.
  row_changed: Sorry, that one has just changed or been taken, so I have not booked it.
  few_left: That one has only {left} left.
  booking_cancelled: "{Booking} {reference} is cancelled."
  booking_kept: All right, your {booking} stands.
  nothing_cancelled: All right, I have changed nothing.
  cancelled_by_owner: Please note that the team has cancelled {booking} {reference}.
  no_booking: I can find no {booking} in this conversation, so I have changed nothing.
  nothing_booked: I see no {booking} in this conversation.
  recall: You have {booking} {reference}, for {title}.
  recall_unknown: I do not know whether {booking} {reference}, for {title}, went through.
  other_reference: I see no {booking} with that reference in this conversation.
  cannot_change: Sorry, I can't change a {booking} yet. You can cancel it and start again, or ask for a person.
  unsure: To be sure, I need a plain yes or no.
  crossed: That crossed with my last message, so please look at this first.
  nothing_to_cancel: That {booking} has already been cancelled.
  cannot_cancel: Sorry, I cannot cancel {booking}s myself.
  cancel_failed: Sorry, I could not cancel {booking} {reference}, so it still stands.
  cancel_unknown: I do not know whether {booking} {reference} has been cancelled.
  value_refused: Sorry, I cannot take that for {label}.
  check_failed: Sorry, I could not check that just now. Please tell me again.
  stuck: Sorry, we seem to be going round in circles.
  contact: "To reach a person: {contact}"
  message_taken: Thank you, I have passed your message on.
  no_message: All right, no message.
questions:  # each with its buttons, by their acts
  confirm_cancel:
    text: Shall I cancel {booking} {reference}, for {title}?
    affirm: Yes, cancel it
    deny: No, keep it
  offer_message:
    text: Would you like to leave a message for the team?
    affirm: Leave a message
    deny: No, carry on
  request_message:
    text: Please type your message, with a way to reach you.
    deny: Never mind
buttons:
  book: {booking: Book it, request: Send the request}
  cancel: {booking: Cancel the booking, request: Cancel the request}
  restart: Start over
  found: That's it
  not_found: Not this one
  "yes": "Yes"
  "no": "No"
  another: Another one
  list: List the matches
  choose: Choose this
  number: Number {}
  none: None of these
  more: More
  finished: No, thanks
  new_search: New search
  show: Show me some
  nothing_else: Nothing else
  dontknow: I don't know
  dontcare: No preference
  ends:
    number: ["Lowest {}", "Highest {}"]
    date: &in_time ["Earliest {}", "Latest {}"]
    time: *in_time
stamps: {booking: Booked, request: Requested}
widget:
  lang: en
  page: Chat
  reconnecting: Reconnecting…
  not_connected: Not connected
  retrying: Trying again…
  title: Assistant
  log: Conversation
  choices: Suggested replies
  rating: Rate this chat
  messages: Messages
  field: Your message
  placeholder: Type a message
  restart: New conversation
  close: Close the chat
  send: Send
  open: Open the chat
  restart_warning: Start a new conversation? Your booking stands, but you can no longer see or cancel it here.
  moved_on: The conversation had moved on, so that answer was not sent.
  too_long: This conversation is full. Please start a new one, with the button at the top.
  picture: Attached picture
  no_name: No name
  rated: Thank you!
  rate: How was this chat?
  user: "You:"
  agent: "Assistant:"
  cancelled: "Cancelled"
  wrong_site: This chat is not set up for this site. Its owner must serve it with --origin {}
  most_characters: A message holds at most {} characters.
  not_sent: "That was not sent: {}."
  stars: "{} out of 5"
