// The words of replays and rematches, which no other page need load. Another language falls back to English.

import { fillBlanks, language } from "../lib/i18n.js";

const en = {
  move: "Move {n}",
  tick: "Tick {n}",
  keys: "Space: play or pause\n← →: one step",
  deaths: "Deaths ({n})",
  coordinates: "Coordinates",
  coordinatesShort: "x, y",
  moment: "This moment",
  momentShort: "Moment",
  projector: "Open on the projector",
  projectorShort: "Project",
  copyLink: "Copy a link to this moment",
  seenBy: "The snapshot that a bot got in the seat of",
  spectator: "No one (a spectator)",
  snapshot: "Snapshot",
  copyState: "Copy the state",
  beat: "Beat this",
  playOn: "Play on from here",
  goal: "Beat {name}’s {score}, on the same draws.",
  won: "You beat {name} by {margin}!",
  lost: "{name} wins by {margin}.",
  tied: "A tie with {name}.",
  theirScore: "Their score: {score}",
  theirReplay: "Watch their game",
};

/** @type {typeof en} */
const zh = {
  move: "第 {n} 步",
  tick: "第 {n} 步",
  keys: "空格：播放或暂停\n← →：单步",
  deaths: "死亡记录（{n}）",
  coordinates: "坐标",
  coordinatesShort: "坐标",
  moment: "这一刻",
  momentShort: "这一刻",
  projector: "在投影上打开",
  projectorShort: "投影",
  copyLink: "复制这一刻的链接",
  seenBy: "机器人在此座位上收到的快照",
  spectator: "无座位（观众）",
  snapshot: "快照",
  copyState: "复制状态",
  beat: "挑战这一局",
  playOn: "从这里接着玩",
  goal: "同样的随机序列，超过 {name} 的 {score} 分。",
  won: "你赢了 {name} {margin} 分！",
  lost: "{name} 以 {margin} 分之差获胜。",
  tied: "与 {name} 打平。",
  theirScore: "对方得分：{score}",
  theirReplay: "观看对方的对局",
};

export const words = () => (language === "zh" ? zh : en);

/** "Tick 12" or "Move 12". @type {(playback: import("../session/playback.js").Playback, n: number) => string} */
export const stepText = ({ stage }, n) => fillBlanks(stage.realtime ? words().tick : words().move, { n });
