format: 1
language: {}
tasks:
- table: table.csv
  name: test
  name_column: name
  slots:
    name: {}
    cuisine:
      aliases:
      - food
      synonyms:
        Italian:
        - pizza
    area: {}
    price:
      type: number
      unit: $
    opens:
      type: time
    features:
      type: list
    phone:
      use: show
  details:
    people:
      type: number
      min: 1.0
      max: 8.0
