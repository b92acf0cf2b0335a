# Two districts with slow radios. Each bank holds a unit that the other may need.
version: 1
description: The bridge is shut until step 4, and every check takes two steps to come back.
steps: 20
patience: 10
comms_delay: 2
mutual_aid_at: 4

zones:
  - name: Ribeira
    district: 1
    people: 140
    travel: 1
    deadline: 10
    beacon: true
    reports:
      - {source: official, incident: medical_surge, text: The ferry has brought forty injured}
      - {source: sensor, incident: flood, text: The cellars are filling}
  - name: São Bento
    district: 1
    people: 60
    travel: 2
    deadline: 14
    reports:
      - {source: media, incident: power_outage, text: Trains are stopped in the tunnel}
  - name: Cais do Sul
    district: 2
    people: 110
    travel: 2
    deadline: 12
    reports:
      - {source: field_team, incident: fire, text: A warehouse is burning}
      - {source: citizen, incident: contamination, text: Barrels are leaking into the river}
  - name: Afurada
    district: 2
    people: 80
    travel: 2
    deadline: 17
    reports:
      - {source: sensor, incident: flood, text: The sea wall is overtopped}
      - {source: citizen, incident: medical_surge, text: A boat has capsized}

units:
  - {type: rescue_team, district: 1}
  - {type: recon_drone, district: 1}
  - {type: supply_truck, district: 1}
  - {type: medical_unit, district: 2}
  - {type: evac_bus, district: 2}

events:
  - {step: 6 to 8, kind: new_incident, zone: Afurada}
