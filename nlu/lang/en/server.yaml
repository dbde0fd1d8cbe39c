# What a server says besides the bot's replies. {booking} is the word that `language: booking:` chooses.
notices:
  booking_failed: Sorry, the {booking} failed on our side. I have kept your choices for another try.
  sold_out: Sorry, that one is no longer available.
  row_changed: Sorry, that one has just changed or been taken, so I have not booked it.
  few_left: That one has only {left} left.
  crossed: That crossed with my last message, so please look at this first.
  value_refused: Sorry, I cannot take that for {label}.
  check_failed: Sorry, I could not check that just now. Please tell me again.
  contact: "To reach a person: {contact}"
answers:  # to each question that interrupts the task, by their acts
  confirm_cancel: {affirm: "Yes, cancel it", deny: "No, keep it"}
  request_reference: {deny: I don't have it}
  offer_message: {affirm: Leave a message, deny: "No, carry on"}
  request_message: {deny: Never mind}
buttons:
  book: {booking: Book it, request: Send the request}
  cancel: {booking: Cancel the booking, request: Cancel the request}
  change: {booking: Change the booking, request: Change the request}
  make_the_change: Yes, change it
  keep: Keep it as it is
  earliest: The earliest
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
  restart_warning: Start a new conversation? Your booking stands, and you will need its reference to change or cancel it.
  moved_on: The conversation had moved on, so that answer was not sent.
  too_long: This conversation is full. Please start a new one, with the button at the top.
  picture: Attached picture
  no_name: No name
  rated: Thank you!
  rate: How was this chat?
  user: "You:"
  agent: "Assistant:"
  cancelled: "Cancelled"
  changed: Changed
  wrong_site: This chat is not set up for this site. Its owner must serve it with --origin {}
  most_characters: A message holds at most {} characters.
  not_sent: "That was not sent: {}."
  stars: "{} out of 5"
