// The words about stored data, which are too many for every page to load. Another language falls back to English.

import { language } from "../lib/i18n.js";

const en = {
  data: "Your data",
  about: "Download all that this server holds on you, or erase it.",
  download: "Download my data",
  erase: "Erase my data",
  ask: "Erase your name, scores, solo replays and unfinished games? This cannot be undone.",
  agree: "Erase",
  erasing: "Erasing…",
  erased: "Your data has been erased",
  fresh: "You can go on playing, as a new player.",
  stored: "What this server keeps",
  name: "The name that you choose, and a random id.",
  games: "Each game that you finish: its score, its time and its moves, for the replay.",
  unfinished: "An unfinished solo game, for 30 days. Then it ends, and its score counts.",
  forEver: "Names and games are kept until you erase them.",
  keep: "A game is deleted after {days} days, unless it is someone's best, or their first of a daily challenge. Its score may stay in the leaderboards' record.",
  notStored:
    "There is no account, email address or tracking. Your network address is used to limit abuse, and is not stored with your games.",
  seen: "Who sees it",
  public:
    "Anyone can see your name, scores and replays. A private party is only for those who have its code or a link from it.",
  operator: "Whoever runs this server can see all of it.",
  device: "On your device",
  secret:
    "Your browser keeps your name, your settings and a secret that says who you are. A cookie holds a copy of the secret.",
  erasure: "What erasing does",
  gone: "Your name, scores, solo replays and unfinished games are deleted. Games with others can still be replayed, and your seat in them has no name.",
  left: "Your old id is kept, so that it is never used again. Backups made earlier last until whoever runs this server deletes them.",
  contact: "Contact",
};

/** @type {typeof en} */
const zh = {
  data: "你的数据",
  about: "下载本服务器保存的你的全部数据，或将其抹除。",
  download: "下载我的数据",
  erase: "抹除我的数据",
  ask: "要抹除你的名字、成绩、单人回放和未完成的游戏吗？此操作无法撤销。",
  agree: "抹除",
  erasing: "正在抹除…",
  erased: "你的数据已抹除",
  fresh: "你可以作为新玩家继续游戏。",
  stored: "本服务器保存什么",
  name: "你起的名字，以及一个随机编号。",
  games: "你完成的每一局：分数、时间，以及用于回放的操作。",
  unfinished: "未完成的单人游戏保留 30 天，之后自动结束并计入成绩。",
  forEver: "名字和对局会一直保留，直到你将其抹除。",
  keep: "对局在 {days} 天后删除，除非它是某人的最佳成绩，或是每日挑战的第一局。其分数可能仍留在排行榜的记录中。",
  notStored: "没有账号，不收集邮箱，也不做跟踪。你的网络地址只用于限制滥用，不会与对局一起保存。",
  seen: "谁能看到",
  public: "任何人都能看到你的名字、成绩和回放。私密派对只有持有其代码或链接的人才能看到。",
  operator: "本服务器的管理员可以看到全部内容。",
  device: "在你的设备上",
  secret: "浏览器会保存你的名字、设置和一个证明你身份的密钥。Cookie 中存有该密钥的副本。",
  erasure: "抹除会怎样",
  gone: "你的名字、成绩、单人回放和未完成的游戏都会被删除。与他人的对局仍可回放，但你的座位不再有名字。",
  left: "你的旧编号会被保留，以免再被使用。此前的备份会一直存在，直到管理员将其删除。",
  contact: "联系方式",
};

export const words = () => (language === "zh" ? zh : en);
