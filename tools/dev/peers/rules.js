// Minimal two-player Ten Thousand, shared by every server and by the load generator.
// 500 to get on the board; straight and three pairs 1,500; one last turn after 10,000.
const OPENING = 500, TARGET = 10000, BANK_AT = 300;

const count = (dice) => dice.reduce((c, d) => (c[d]++, c), Array(7).fill(0));

// Points for exactly these dice; 0 if any of them does not score.
function score(dice) {
  const c = count(dice);
  if (c.filter((n) => n === 1).length === 6 || c.filter((n) => n === 2).length === 3) return 1500;
  let points = 0;
  for (let face = 1; face <= 6; face++) {
    if (c[face] >= 3) points += (face === 1 ? 1000 : face * 100) * 2 ** (c[face] - 3);
    else if (face === 1 || face === 5) points += c[face] * (face === 1 ? 100 : 50);
    else if (c[face]) return 0;
  }
  return points;
}

// Positions of all the scoring dice in a roll.
function scoring(dice) {
  const all = dice.map((_, i) => i), c = count(dice);
  return score(dice) ? all : all.filter((i) => dice[i] === 1 || dice[i] === 5 || c[dice[i]] >= 3);
}

const initial = () => ({ seq: 0, cur: 0, dice: [], turn: 0, scores: [0, 0], over: false });
const canBank = (s, points) => s.scores[s.cur] > 0 || s.turn + points >= OPENING;

function endTurn(s) {
  s.cur = 1 - s.cur;
  Object.assign(s, { dice: [], turn: 0, over: s.scores[s.cur] >= TARGET });
}

// A move is what it is in the service: keep and roll, or keep and bank. Returns false if it is illegal.
function apply(s, player, { type, picks = [] }, rollDice) {
  if (s.over || player !== s.cur || new Set(picks).size !== picks.length) return false;
  if (!picks.every((i) => Number.isInteger(i) && i >= 0 && i < s.dice.length)) return false;
  const points = score(picks.map((i) => s.dice[i]));
  if (type === 'roll' && (points || !s.dice.length)) {
    s.turn += points;
    s.dice = rollDice(s.dice.length - picks.length || 6);
    if (!scoring(s.dice).length) endTurn(s);
  } else if (type === 'bank' && points && canBank(s, points)) {
    s.scores[s.cur] += s.turn + points;
    endTurn(s);
  } else return false;
  s.seq++;
  return true;
}

// The players' policy: keep all scoring dice, bank at 300 or more when allowed.
function choose(s) {
  const picks = scoring(s.dice), points = score(picks.map((i) => s.dice[i]));
  return { type: points && canBank(s, points) && s.turn + points >= BANK_AT ? 'bank' : 'roll', picks };
}

module.exports = { initial, apply, choose, score };
