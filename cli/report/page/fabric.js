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
      near.cables = cables.map(([port, peer, farPort, rate, ...rest]) => {
        const cable = { near, port, farPort, rate };
        if (typeof peer !== "number") return { ...cable, farName: peer, guids: rest };
        const [far, sent, received] = [this.switches[peer], ...rest];
        return { ...cable, far, farName: far.name, sent, received };
      });
    });
  }

  // The selection for an element's data-cables, in which port 0 stands for a whole switch.
  selectionOf(cables) {
    return numberPairs(cables).map(([i, port]) => ({ guid: this.switches[i].guid, port: port || undefined }));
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

// The tools print a GUID with or without "0x" and leading zeros, in groups, or after "S-" or "H-".
const guidDigits = (text) => text.replace(/^([sh]-|0x)/, "").replaceAll(":", "").replace(/^0+/, "");

// The selection for a text: switches, or else the cables of hosts. A whole name or GUID beats those
// that only contain the text. A host's name is whole up to a space.
function findIn(fabrics, text) {
  const wanted = text.toLowerCase();
  const allSwitches = fabrics.flatMap((fabric) => fabric.switches);
  const switches = allSwitches.map(({ name, guid }) => ({ name, guid, guids: [guid] }));
  const hosts = allSwitches.flatMap((sw) => sw.cables).filter(({ far }) => !far)
    .map(({ near, port, farName, guids }) => ({ name: farName, guid: near.guid, port, guids }));
  const named = (fits) => ({ name }) => fits(name.toLowerCase());
  const numbered = (fits) => ({ guids }) => guids.some(fits);
  const attempts = [
    [switches, named((name) => name === wanted)],
    [hosts, named((name) => `${name} `.startsWith(`${wanted} `))],
    [[...switches, ...hosts], numbered((guid) => guidDigits(guid) === guidDigits(wanted))],
    [switches, named((name) => name.includes(wanted))],
    [hosts, named((name) => name.includes(wanted))],
    [[...switches, ...hosts], numbered((guid) => guid.includes(wanted))],
  ];
  for (const [candidates, fits] of attempts) {
    const found = new Map(candidates.filter(fits).map((one) => [`${one.guid} ${one.port}`, one]));
    if (found.size > 0) return [...found.values()];
  }
  return [];
}
