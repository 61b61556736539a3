/* global byId, showMatrix, showSummary, showTables, Timeline */
/* exported timeline */
'use strict';

function showPage(data) {
  const shown = new Timeline(data.timeline, data.criticalPath, data.faults);
  const goTo = (span) => shown.goTo(span);
  showSummary(data, goTo);
  showTables(data, goTo);
  showMatrix(data.matrix);
  // The page's own scroll bar may have taken some of the width.
  shown.arrange();
  return shown;
}

const timeline = showPage(JSON.parse(byId('data').textContent));
