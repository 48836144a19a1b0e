// The cabling of one drawing, and the search in it.

class Fabric {
  // `switches` is what cabling_as_json() writes. `dots` are their circles, in the same order.
  constructor(switches, dots) {
    this.switches = switches.map(({ name, guid }, i) =>
      ({ name, guid, dot: dots[i], x: dots[i].cx.baseVal.value, y: dots[i].cy.baseVal.value }));
    this.byGuid = new Map(this.switches.map((sw) => [sw.guid, sw]));
    // A cable is listed at each of its switches. For that of an adapter, `far` is undefined.
    switches.forEach(({ cables }, i) => {
      const near = this.switches[i];
      near.cables = cables.map(([port, peer, farPort, rate, sent, received]) => {
        const far = typeof peer === "number" ? this.switches[peer] : undefined;
        return { near, port, far, farName: far?.name ?? peer, farPort, rate, sent, received };
      });
    });
  }

  // A selection names switches by GUID, so that it fits every drawing: a list of {guid, port}.
  // With a port it stands for that cable, and without for the whole switch.
  resolve(selection) {
    const present = selection.filter(({ guid }) => this.byGuid.has(guid));
    const cables = present.flatMap(({ guid, port }) =>
      this.byGuid.get(guid).cables.filter((cable) => port === undefined || cable.port === port));
    const switches = new Set(present.map(({ guid }) => this.byGuid.get(guid)));
    if (present.every(({ port }) => port !== undefined)) {
      for (const { far } of cables) if (far) switches.add(far);
    }
    return { switches: [...switches], cables };
  }
}

// The selection for a text: switches by name or GUID, or else the cables of hosts. A whole name
// beats the names that only contain it. A host's name is whole up to a space.
function findIn(fabrics, text) {
  const wanted = text.toLowerCase();
  const switches = fabrics.flatMap((fabric) => fabric.switches);
  const switchesWhere = (fits) => switches
    .filter(({ name, guid }) => fits(name.toLowerCase()) || fits(guid))
    .map(({ name, guid }) => ({ name, guid }));
  const hostsWhere = (fits) => switches.flatMap((sw) => sw.cables)
    .filter(({ far, farName }) => !far && fits(farName.toLowerCase()))
    .map(({ near, port, farName }) => ({ name: farName, guid: near.guid, port }));
  const attempts = [
    () => switchesWhere((name) => name === wanted),
    () => hostsWhere((name) => `${name} `.startsWith(`${wanted} `)),
    () => switchesWhere((name) => name.includes(wanted)),
    () => hostsWhere((name) => name.includes(wanted)),
  ];
  for (const attempt of attempts) {
    const found = new Map(attempt().map((one) => [`${one.guid} ${one.port}`, one]));
    if (found.size > 0) return [...found.values()];
  }
  return [];
}
