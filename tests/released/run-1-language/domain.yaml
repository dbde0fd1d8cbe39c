format: 1
contact: call 555-0100
language: {}
questions:
  faq: faq.csv
tasks:
- table: table.csv
  encoding: utf-8
  name: cinema
  name_column: title
  slots:
    title: {}
    genre: {}
    hall: {}
    price:
      type: number
      unit: $
    seats:
      type: number
  details:
    tickets:
      type: number
      max: 6.0
    email: {}
  stock: seats
