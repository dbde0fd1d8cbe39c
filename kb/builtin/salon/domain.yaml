# An invented hair and beauty salon.
format: 1
timezone: UTC
currency: USD
contact: call 555 0142
tasks:
  - name: salon
    table: table.csv
    name_column: service
    noun: appointment
    deadline: 2 h
    schedule:
      hours: Mo-Fr 09:00-19:00; Sa 09:00-16:00; Dec 25 off
      own_hours: {Noor: We-Sa}
      every: 30 min
      length: duration
      resource: stylist
      price: price
      notice: 1 h
      ahead: 90 days
    slots:
      service: {type: text, care: 1, required: true}
      stylist: {type: list, care: 0.4, ask: "Would you like anyone in particular?"}
      price: {type: number, unit: $, care: 0.01}
      duration: {type: number, unit: min, use: show}
    details:
      name: {type: text}
