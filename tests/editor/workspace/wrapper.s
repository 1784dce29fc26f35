.include "sizes.inc"
.include "spill.s"
