format: 1
title: Try a booking assistant
consent: 'You will chat with an automated assistant to make a pretend booking, and
  then answer a few questions. Nothing is really booked.

  We keep your messages, your answers, their times and your participant id. The id
  serves only to pay you, and is left out of our reports. Please type nothing personal.

  Taking part is your choice, and you can stop at any time by closing this page.'
participants: 4
dialogues: 2
worker_parameter: participant
submission_parameter: null
completion_code: null
return_url: null
