kind: DataContract
apiVersion: v3.0.2
id: shops
version: 1.0.0
status: active
team: [{username: a-team, role: owner}]
schema:
  - name: shops
    physicalName: raw.shops
    customProperties:
      - {property: preflight, value: {enforcement: {changed_types: warn, quarantine_limit: 100%}}}
    properties:
      - {name: id, logicalType: integer, logicalTypeOptions: {maximum: 1}}
      - {name: rating, logicalType: number}
      - {name: is_open, logicalType: boolean}
      - {name: opens, physicalType: time}
      - {name: opened_at, physicalType: timestamp}
      - {name: paid_at, physicalType: timestamptz}
      - {name: token, physicalType: uuid}
      - {name: logo, physicalType: binary}
      - {name: address, logicalType: object}
      - {name: tags, logicalType: array}
