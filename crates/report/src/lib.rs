//! SVG plots and HTML pages for lightmlp.
