// Each module draws one part of the console, and watches the parts of the view that it needs.
import { followAddress } from "./address.js";
import "./answer.js";
import { sendDrawing } from "./card.js";
import "./chart.js";
import "./class.js";
import "./classes.js";
import "./help.js";
import "./autosave.js";
import "./keys.js";
import "./machines.js";
import "./playback.js";
import { onRightAnswer } from "./right_answer.js";
import "./settings.js";
import "./lessons.js";
import { connect, order } from "./connection.js";
import { isPupil } from "./dom.js";
import "./units.js";
import "./rig.js";
import "./saved.js";

onRightAnswer((label) => order("tell", { label }));
connect(() => {
  if (!isPupil) followAddress();
  sendDrawing();
});
