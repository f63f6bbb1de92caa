"""Lower-cases UTF-8 text and sets punctuation apart, as a rule. docs/text.md gives the rules."""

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

cdef struct Rules:
    bint lower, drops_symbols, joins_compounds, unwraps

cdef union Entry:
    Character character
    uint64_t bits

# Filled as characters are met: asking Python about all of Unicode would take half a second.
cdef Entry entries[CODE_POINTS]
# The small form of each ASCII letter, digit and `_`; 0 for every other byte.
cdef uint8_t plain[256]
cdef uint8_t plain_in_either_case[256]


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


cdef inline bint is_blank(const uint8_t* text, const uint8_t* end) noexcept nogil:
    while text < end and text[0] <= c" ":
        text += 1
    return text == end


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return c"0" <= byte <= c"9"


cdef inline bint is_initial(const char* first, const char* out) noexcept nogil:
    """Whether the output ends in a letter that starts its word, or follows a point in it."""
    out -= 1
    while out > first and out[0] & 0xC0 == 0x80:
        out -= 1
    return not is_digit(out[0]) and (out == first or (out - 1)[0] in b" \n.")


cdef int joins_compound(
    const uint8_t* symbol, const uint8_t* after, const char* first, const char* out
) except -1 nogil:
    """Whether a symbol belongs to the word that the output ends in."""
    cdef uint8_t before = (out - 1)[0]
    cdef const uint8_t* hyphen = symbol
    cdef const char* start = out
    cdef Entry entry
    if symbol[0] in b"-&" or decode(&hyphen) in (0x2010, 0x2011):
        return before not in b".+#" and letter_follows(after)
    if symbol[0] in b".,:" and is_digit(before):
        return is_digit(after[0])
    if symbol[0] in b"+#":  # c++, and not a+b
        return not is_digit(before) and not letter_follows(after + (after[0] == symbol[0]))
    if symbol[0] != c"." or before in b".+#" or not is_initial(first, out):
        return False
    while start > first and (start - 1)[0] not in b" \n.":
        start -= 1
    if start > first and (start - 1)[0] == c".":  # the second point of u.s.
        return True
    if is_digit(after[0]) or not letter_follows(after):
        return False
    read(&after, &entry)
    return not letter_follows(after)


cdef char* rewrite(
    const uint8_t* text, const uint8_t* end, char* out, Rules rules, Strays* strays
) except NULL nogil:
    cdef const uint8_t* start = text
    cdef const uint8_t* character
    cdef const uint8_t* forms = &plain[0] if rules.lower else &plain_in_either_case[0]
    cdef char* first = out
    cdef const uint8_t* line = text
    cdef const uint8_t* dropped_end = NULL
    cdef Entry entry
    cdef uint8_t kind
    cdef bint joins
    cdef Py_ssize_t blank_lines = 1  # in a row; only the first after some text ends a paragraph
    cdef uint8_t last = LINE_END  # LETTER in a word, SYMBOL in a symbol, else what ended them
    while text < end:
        if forms[text[0]]:
            out[0] = c" "
            out += last == SYMBOL or last == SPACE
            while forms[text[0]]:
                out[0] = forms[text[0]]
                out += 1
                text += 1
            last = SPACE if text[0] == c" " else LETTER
            text += text[0] == c" "
            continue
        character = text
        read(&text, &entry)
        kind = entry.character.kind
        if kind == LINE_END:
            text += character[0] == c"\r" and text[0] == c"\n"
            if rules.unwraps:
                blank_lines = blank_lines + 1 if is_blank(line, character) else 0
                line = text
            if rules.unwraps and blank_lines != 1:
                kind = SPACE
            else:
                out[0] = c"\n"
                out += 1
                last = LINE_END
                continue
        if not rules.lower and kind != APOSTROPHE:
            entry.character.length = text - character
            memcpy(entry.character.lowered, character, text - character)
        if kind == APOSTROPHE:
            kind = LETTER if last == LETTER and letter_follows(text) else SYMBOL
        elif kind == STRAY:
            strays.count += 1
            strays.foreign += not is_latin(character, character > start)
            kind = LETTER
        elif kind == SIGMA:
            if rules.lower and last == LETTER and not letter_follows(text):
                memcpy(entry.character.lowered, b"\xcf\x82", 2)  # the final form
            kind = LETTER
        elif kind == SYMBOL and rules.joins_compounds and last == LETTER:
            kind = LETTER if joins_compound(character, text, first, out) else SYMBOL
        if rules.drops_symbols and (kind == SYMBOL or (kind == MARK and character == dropped_end)):
            dropped_end, kind = text, SPACE
        if kind == SPACE:
            last = LINE_END if last == LINE_END else SPACE
            continue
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


def tokenize_block(
    bytes text, bint lower=True, bint drops_symbols=False, bint joins_compounds=False,
    bint unwraps=False,
):
    """The block's tokens, one space apart. It ends in a separator, as the block does."""
    cdef const uint8_t* start = text
    cdef const uint8_t* end = start + len(text)
    cdef Rules rules = Rules(lower, drops_symbols, joins_compounds, unwraps)
    # At worst a byte gains a space, and a character of two bytes gains a third as well.
    result = PyBytes_FromStringAndSize(NULL, 2 * len(text) + 2 * sizeof(Entry))
    cdef char* first = result
    cdef char* out
    cdef Strays strays = Strays(0, 0)
    with nogil:
        out = rewrite(start, end, first, rules, &strays)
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
    for either in map(ord, (small, small.upper())):
        plain_in_either_case[either] = either
