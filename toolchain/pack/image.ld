/* One segment of code, and one of data. pack.sh moves the contents of .rodata and .data into
 * .packed, after which all that follows .packed is zeroed memory. That segment is the last, since
 * old kernels give zeroed memory to no other. */
ENTRY(unpack_start)

PHDRS {
    code    PT_LOAD FILEHDR PHDRS FLAGS(5);
    data    PT_LOAD FLAGS(6);
    relro   0x6474e552 FLAGS(4); /* PT_GNU_RELRO */
    dynamic PT_DYNAMIC FLAGS(6);
    stack   PT_GNU_STACK FLAGS(6);
}

SECTIONS {
    . = IMAGE_BASE + SIZEOF_HEADERS;
    .gnu.hash : { *(.gnu.hash) } :code
    .dynsym   : { *(.dynsym) }
    .dynstr   : { *(.dynstr) }
    .rel.dyn  : { *(.rel.*) }
    .rela.dyn : { *(.rela.*) }
    .relr.dyn : { *(.relr.dyn) }
    .init     : { KEEP(*(.init)) }
    .fini     : { KEEP(*(.fini)) }
    .text     : { *(.text .text.*) *unpack.o(.rodata .rodata.*) }

    /* On another page in memory, with no padding in the file. */
    . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
    . = MAX(., ADDR(.text) + SIZEOF(.text) + CONSTANT(MAXPAGESIZE)); /* lld would pad. */
    .dynamic : { *(.dynamic) } :data :dynamic :relro
    .packed  : { HIDDEN(packed_start = .); BYTE(0) . += 96K; } :data :relro
    .rodata  : ALIGN(64) {
        HIDDEN(rodata_start = .);
        *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got .got.plt)
        . = ALIGN(8);
        HIDDEN(__init_array_start = .);
        KEEP(*(.init_array))
        HIDDEN(__init_array_end = .);
    }
    .padding (NOLOAD) : { . = ALIGN(CONSTANT(MAXPAGESIZE)); }
    . = DATA_SEGMENT_RELRO_END(0, .);

    .data : { HIDDEN(data_start = .); *(.data .data.*) } :data
    .bss  : { *(.bss .bss.* COMMON) }
    . = DATA_SEGMENT_END(.);

    /DISCARD/ : { *(.eh_frame .ARM.exidx* .ARM.extab* .note.*) }
}
