# Timed events, and a village that only an evacuation can save.
version: 1
description: An earthquake has cut off the upper village, and the ground has not settled.
steps: 24
patience: 8
supplies: 1

zones:
  - name: Oberböden
    people: 130
    travel: 2
    deadline: 11
    road: blocked
    reopens: 11           # too late for a unit, unless an evacuation buys time
    beacon: true
    reports:
      - {source: field_team, incident: collapse, text: The school roof is down}
      - {source: citizen, incident: power_outage, text: The pylon lies across the road}
  - name: Mühlbach
    people: 160
    travel: 3
    deadline: 11
    shelter: 300
    reports:
      - {source: sensor, incident: flood, text: The mill dam is losing pressure}
      - {source: media, incident: contamination, text: The stream has turned yellow}
  - name: Sägewerk
    people: 50
    travel: 2
    deadline: 12
    road: degraded
    reports:
      - {source: citizen, incident: fire, text: Smoke from the timber yard}
  - name: Kurhaus
    people: 90
    travel: 2
    deadline: 20
    reports:
      - {source: official, incident: medical_surge, text: The injured fill the ballroom}
      - {source: citizen, incident: fire, text: The kitchen is alight}

units: [rescue_team, rescue_team, medical_unit, evac_bus, supply_truck, recon_drone]

events:
  - {step: 3 to 5, kind: road_closure, zone: Mühlbach}
  - {step: 6 to 8, kind: aftershock, zone: Sägewerk}
  - {step: 9 to 12, kind: new_incident, zone: Kurhaus}
  - {step: 13, kind: shelter_overflow, zone: Mühlbach}
