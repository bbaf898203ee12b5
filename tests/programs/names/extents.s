# Symbols with known bounds, aliases and gaps. Nothing here runs, so it assembles for any CPU.
        .macro function name, size=16
        .type \name, %function
        .size \name, \size
\name:
        .endm

        .text
        .globl __open_file, open_file_64, after_gap, outer
        .weak open_file
        function _local_alias
        function local_alias
        function __open_file
        function open_file_64
        function open_file
        .zero 16
        .zero 16
        function after_gap
        .zero 16

        function outer, 48
        .zero 16
        function nested
        .zero 32

no_size:
        .zero 16
        function last
        .zero 16

        .section .note.GNU-stack, "", %progbits
