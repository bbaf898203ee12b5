/* Keeping psrun's descriptors apart from the program's. */
#ifndef PSRUN_TARGET_DESCRIPTORS_H
#define PSRUN_TARGET_DESCRIPTORS_H

/* Puts /dev/null, closed on exec, in place of a closed standard stream, so that no file of ours
 * takes its number. */
void descriptors_reserve_standard(void);

/* Lets go of every descriptor but standard error and kept. Whoever is at the other end of a pipe
 * then sees it close when the program closes it. */
void descriptors_drop_inherited(int kept);

#endif
