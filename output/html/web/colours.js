// In the order of Colour in labels.hpp. share/hpctrace.xml has the same, so that both views look alike.
/* exported colours, ink */
'use strict';

const colours = [
  { name: 'Work', strong: '#009e73', pale: '#b8e4d7' },
  { name: 'OpenMP', strong: '#cc79a7', pale: '#efd5e4' },
  { name: 'MPI', strong: '#0072b2', pale: '#b3d5e8' },
  { name: 'Waiting', strong: '#e69f00', pale: '#f8e0ab' },
  { name: 'Not recorded', strong: '#999999', pale: '#dddddd' },
];

const ink = {
  text: '#1c2430',
  faint: '#55606e',
  line: '#e3e6ea',
  paper: '#ffffff',
  path: '#c4122f',
  mark: '#5b2bd1',
  fault: '#8c1010',
};
