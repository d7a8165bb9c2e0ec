// The replies on a worker's page of questions count as read once it has been opened.
import { listReplies, markRead } from "./news.js";

const list = document.querySelector("[data-project]");
const replies = listReplies(list);
// If this does not arrive, they only stay marked as new.
if (replies.length) markRead(list.dataset.project, { replies }).catch(() => {});
