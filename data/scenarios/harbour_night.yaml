# A first scenario: two zones, and one rescue team that both may need.
version: 1
description: A storm surge at night. Find out who needs the rescue team before you send it.
steps: 12
patience: 6

zones:
  - name: Quai Saint-Éloi
    people: 150
    travel: 2
    deadline: 6
    beacon: true          # one of these reports is certainly true
    reports:
      - {source: sensor, incident: flood, text: The tide gauge has gone under}
      - {source: citizen, incident: power_outage, text: The whole quay is dark}
  - name: Fish Market
    people: 70
    travel: 1
    deadline: 9
    reports:              # no beacon, so perhaps nothing has happened here
      - {source: media, incident: fire, text: A glow over the ice house}
      - {source: official, incident: medical_surge, text: The night clinic has a queue}

units: [rescue_team, medical_unit, supply_truck]
