"""Lower-cases UTF-8 text and sets punctuation apart. docs/text.md gives the rules."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from unicodedata import category

from word2vec_cli.core.errors import UserError


cdef extern from * nogil:
    """
    #define load_whole(address) __atomic_load_n(address, __ATOMIC_RELAXED)
    #define store_whole(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
    """
    uint64_t load_whole(uint64_t* address)
    void store_whole(uint64_t* address, uint64_t value)


cdef enum Kind:
    UNSEEN
    LETTER  # also digits and `_`
    STRAY  # a byte that is not UTF-8, which counts as a letter
    MARK  # stays with whatever it follows
    APOSTROPHE
    SIGMA  # the capital, whose small form depends on its place in the word
    SYMBOL
    SPACE
    LINE_END

cdef enum:
    CODE_POINTS = 0x110000
    STRAY_BYTES = 0xDC00  # as in Python's surrogateescape

cdef struct Character:
    char lowered[6]
    uint8_t length
    uint8_t kind

cdef struct Strays:
    Py_ssize_t count
    Py_ssize_t foreign  # those that no Latin encoding would explain

cdef union Entry:
    Character character
    uint64_t bits

# Filled as characters are met: asking Python about all of Unicode would take half a second.
cdef Entry entries[CODE_POINTS]
# The small form of each ASCII letter, digit and `_`; 0 for every other byte.
cdef uint8_t plain[256]


cdef Kind kind_of(str character):
    if character in "\n\r":
        return LINE_END
    if character in "'\N{RIGHT SINGLE QUOTATION MARK}":
        return APOSTROPHE
    if character == "\N{GREEK CAPITAL LETTER SIGMA}":
        return SIGMA
    group = category(character)
    if group == "Cs":
        return STRAY
    if group[0] == "Z" or group == "Cc" or character in "\u200b\ufeff":
        return SPACE
    if group[0] == "M" or group == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return MARK  # that last range is the emoji skin tones
    return SYMBOL if group[0] in "PS" and character != "_" else LETTER


cdef uint64_t describe(uint32_t code) except 0 with gil:
    cdef Entry entry
    cdef str character = chr(code)
    cdef Kind kind = kind_of(character)
    cdef bytes lowered = character.lower().encode("utf-8", "surrogateescape")
    if kind == APOSTROPHE:
        lowered = b"'"
    elif character == "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}":
        lowered = b"i"  # as in Turkish; Python adds a second dot
    entry.bits = 0
    memcpy(entry.character.lowered, <const char*>lowered, len(lowered))
    entry.character.length, entry.character.kind = len(lowered), kind
    store_whole(&entries[code].bits, entry.bits)
    return entry.bits


cdef inline uint32_t decode(const uint8_t** cursor) noexcept nogil:
    """The next code point. The text's closing NUL stops a sequence that is cut short."""
    cdef const uint8_t* text = cursor[0]
    cdef uint32_t code = text[0]
    cdef int length = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    cdef int i
    cursor[0] += 1
    if code < 0x80:
        return code
    if not 0xC2 <= code <= 0xF4:
        return STRAY_BYTES + text[0]
    code &= 0x7F >> length
    for i in range(1, length):
        if text[i] & 0xC0 != 0x80:
            return STRAY_BYTES + text[0]
        code = code << 6 | text[i] & 0x3F
    cdef bint overlong = (length == 3 and code < 0x800) or (length == 4 and code < 0x10000)
    if overlong or 0xD800 <= code <= 0xDFFF or code >= CODE_POINTS:
        return STRAY_BYTES + text[0]
    cursor[0] = text + length
    return code


cdef inline int read(const uint8_t** cursor, Entry* entry) except -1 nogil:
    cdef uint32_t code = decode(cursor)
    entry.bits = load_whole(&entries[code].bits)
    if not entry.bits:
        entry.bits = describe(code)
    return 0


cdef inline int letter_follows(const uint8_t* cursor) except -1 nogil:
    cdef Entry entry
    read(&cursor, &entry)
    return entry.character.kind in (LETTER, STRAY, SIGMA)


cdef inline bint is_latin(const uint8_t* stray, bint has_before) noexcept nogil:
    """An accented letter beside a plain one, or Windows' quotes, dashes and the like."""
    cdef bint in_word = plain[stray[1]] or (has_before and plain[(stray - 1)[0]])
    if stray[0] >= 0xC0:
        return in_word
    return stray[0] in (0x85, 0x91, 0x92, 0x93, 0x94, 0x96, 0x97, 0xA0, 0xAB, 0xBB)


cdef char* rewrite(
    const uint8_t* text, const uint8_t* end, char* out, Strays* strays
) except NULL nogil:
    cdef const uint8_t* start = text
    cdef Entry entry
    cdef uint8_t kind
    cdef bint joins
    cdef uint8_t last = LINE_END  # LETTER in a word, SYMBOL in a symbol, else what ended them
    while text < end:
        if plain[text[0]]:
            out[0] = c" "
            out += last == SYMBOL or last == SPACE
            while plain[text[0]]:
                out[0] = plain[text[0]]
                out += 1
                text += 1
            last = SPACE if text[0] == c" " else LETTER
            text += text[0] == c" "
            continue
        read(&text, &entry)
        kind = entry.character.kind
        if kind == LINE_END:
            text += (text - 1)[0] == c"\r" and text[0] == c"\n"
            out[0] = c"\n"
            out += 1
            last = LINE_END
            continue
        if kind == SPACE:
            last = LINE_END if last == LINE_END else SPACE
            continue
        if kind == APOSTROPHE:
            kind = LETTER if last == LETTER and letter_follows(text) else SYMBOL
        elif kind == STRAY:
            strays.count += 1
            strays.foreign += not is_latin(text - 1, text - 1 > start)
            kind = LETTER
        elif kind == SIGMA:
            if last == LETTER and not letter_follows(text):
                memcpy(entry.character.lowered, b"\xcf\x82", 2)  # the final form
            kind = LETTER
        joins = kind == last == LETTER or (kind == MARK and last != SPACE)
        out[0] = c" "
        out += not joins and last != LINE_END
        memcpy(out, &entry, sizeof(entry))
        out += entry.character.length
        if kind != MARK:
            last = kind
        elif last != SYMBOL:
            last = LETTER
    return out


def tokenize_block(bytes text):
    """The block's tokens, one space apart. It ends in a separator, as the block does."""
    cdef const uint8_t* start = text
    cdef const uint8_t* end = start + len(text)
    # At worst a byte gains a space, and a character of two bytes gains a third as well.
    result = PyBytes_FromStringAndSize(NULL, 2 * len(text) + 2 * sizeof(Entry))
    cdef char* first = result
    cdef char* out
    cdef Strays strays = Strays(0, 0)
    with nogil:
        out = rewrite(start, end, first, &strays)
        if out > first and (out - 1)[0] != c"\n":
            out[0] = c" "
            out += 1
    # In GBK or Shift JIS, the second half of a character can look like a capital or a symbol.
    if strays.foreign > max(7, strays.count // 3, len(text) // 100):
        raise UserError(
            "the text is not UTF-8, and tokenizing would damage its words; convert it first, for "
            "example with: iconv -f GBK -t UTF-8"
        )
    return result[:out - first]


for small in "0123456789_abcdefghijklmnopqrstuvwxyz":
    plain[ord(small)] = plain[ord(small.upper())] = ord(small)
