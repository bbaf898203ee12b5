/* Files compiled into a command. */
#ifndef PSPROF_EMBED_H
#define PSPROF_EMBED_H

/* Defines name as a string with the contents of the file at path, from the top of the tree. */
#define EMBED(name, path)                                                                          \
        __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");   \
        extern const char(name)[] __attribute__((visibility("hidden")))

#endif
