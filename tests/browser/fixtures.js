// Maps and levels that several tests use.

export const GAME_MAP = `
  counter score
  counter player.lives 3
  trigger coin (200 0 0) 40
  trigger pool (500 0 0) 80
  block door (300 0 100) (400 99 200)
  trigger pad (800 0 0) 10
  player (0 0 0)
  script player: move (600 0 0) for 100f
  on touch player coin: remove coin; add score 10
  on touch player pool: disable door
  on touch player pad: teleport player (0 0 300); respawn coin`;

/**
 * Returns a Tiled level of 16-pixel cells. `rows` has `#` for a wall. Each object is one cell: `[name, column, row]`,
 * followed for a door by the name of its destination.
 */
export function formatLevel(rows, objects) {
  const size = `width="${rows[0].length}" height="${rows.length}"`;
  const tiles = Array.from(rows.join(""), (cell) => Number(cell === "#"));
  const formatObject = ([name, column, row, destination], index) => {
    const properties = destination ? `<properties><property name="to" value="${destination}"/></properties>` : "";
    return `<object id="${index + 1}" name="${name}" x="${16 * column}" y="${16 * row}" width="16" height="16">${properties}</object>`;
  };
  return `<map orientation="orthogonal" ${size} tilewidth="16" tileheight="16">
    <tileset firstgid="1" name="stone" tilewidth="16" tileheight="16"/>
    <layer name="Walls" ${size}><data encoding="csv">${tiles}</data></layer>
    <objectgroup>${objects.map(formatObject).join("\n")}</objectgroup></map>`;
}

/** Two rooms with no way between them. */
export const DIVIDED_ROWS = ["###########", "#....#....#", "#....#....#", "#....#....#", "###########"];

export const LINK_LINES = "levels *.tmx\nfor * where to: link {self} to tile 2 2 in {to}\n";
