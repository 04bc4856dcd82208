// A shortcut for MuPDF's tokenizer, which calls a function for every byte. It reads a token
// that is well formed and lies whole in the stream's buffer, and leaves any other to MuPDF.
#include "shortcuts.h"

int __real_pdf_lex(fz_context *, fz_stream *, token_buffer *);

// Less than the smallest buffer that MuPDF reads tokens into, and than its limit for names.
#define MAX_TOKEN 120
// MuPDF rounds numbers with more digits in its own way.
#define MAX_DIGITS 8
// Every operator of a content stream is this short. So is one keyword of the file structure, "obj".
#define MAX_OPERATOR 3
#define NOT_READ -1

typedef const unsigned char *cursor;

enum { REGULAR, SPACE, DELIMITER };
static const char classes[256] = {
	[0] = SPACE, ['\t'] = SPACE, ['\n'] = SPACE, ['\f'] = SPACE, ['\r'] = SPACE, [' '] = SPACE,
	['('] = DELIMITER, [')'] = DELIMITER, ['<'] = DELIMITER, ['>'] = DELIMITER, ['['] = DELIMITER,
	[']'] = DELIMITER, ['{'] = DELIMITER, ['}'] = DELIMITER, ['/'] = DELIMITER, ['%'] = DELIMITER,
};

static int is_digit(int c) { return c >= '0' && c <= '9'; }

static int hex_value(int c) {
	int lower = c | 0x20;
	return is_digit(c) ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// Each of these readers moves *at past the token, which must end before end.

static int read_number(cursor *at, cursor end, token_buffer *token) {
	static const double powers[MAX_DIGITS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
	char *text = token->scratch;
	cursor p = *at, point = NULL;
	int negative = *p == '-';
	uint32_t value = 0;
	if (negative)
		*text++ = *p++;
	cursor first = p;
	for (; p < end && (is_digit(*p) || (*p == '.' && !point)); *text++ = *p++) {
		if (*p == '.')
			point = p;
		else
			value = 10 * value + (*p - '0');
	}
	int digits = p - first - (point != NULL);
	if (p == end || classes[*p] == REGULAR || digits == 0 || digits > MAX_DIGITS)
		return NOT_READ;
	*text = 0;
	*at = p;
	if (!point) {
		token->i = negative ? -(int64_t)value : value;
		return PDF_TOK_INT;
	}
	float real = value / powers[p - point - 1];
	token->f = negative ? -real : real;
	return PDF_TOK_REAL;
}

static int read_name(cursor *at, cursor end, token_buffer *token) {
	char *text = token->scratch;
	cursor p = *at;
	while (p < end && classes[*p] == REGULAR && *p > ' ' && *p <= '~' && *p != '#')
		*text++ = *p++;
	if (p == end || classes[*p] == REGULAR)
		return NOT_READ;
	*text = 0;
	token->len = text - token->scratch;
	*at = p;
	return PDF_TOK_NAME;
}

static int read_operator(cursor *at, cursor end, token_buffer *token) {
	int first = **at;
	if (first == 'o' || first == '+' || read_name(at, end, token) == NOT_READ || token->len > MAX_OPERATOR)
		return NOT_READ;
	return first == 'R' && token->len == 1 ? PDF_TOK_R : PDF_TOK_KEYWORD;
}

static int read_string(cursor *at, cursor end, token_buffer *token) {
	char *text = token->scratch;
	cursor p = *at;
	for (; p < end && *p != ')'; *text++ = *p++)
		if (*p == '(' || *p == '\\' || *p == '\r' || *p == '\n')
			return NOT_READ;
	token->len = text - token->scratch;
	*at = p + 1;
	return p < end ? PDF_TOK_STRING : NOT_READ;
}

static int read_hex_string(cursor *at, cursor end, token_buffer *token) {
	char *text = token->scratch;
	cursor p = *at;
	for (int high, low; p + 2 < end && (high = hex_value(p[0])) >= 0 && (low = hex_value(p[1])) >= 0; p += 2)
		*text++ = high << 4 | low;
	token->len = text - token->scratch;
	*at = p + 1;
	return *p == '>' ? PDF_TOK_STRING : NOT_READ;
}

// read_token needs two bytes before end.
static int read_token(cursor *at, cursor end, token_buffer *token) {
	int first = (*at)[0], second = (*at)[1];
	if (is_digit(first) || first == '-' || first == '.')
		return read_number(at, end, token);
	if (classes[first] == REGULAR)
		return read_operator(at, end, token);
	++*at;
	switch (first) {
	case '(': return read_string(at, end, token);
	case '/': return read_name(at, end, token);
	case '[': return PDF_TOK_OPEN_ARRAY;
	case ']': return PDF_TOK_CLOSE_ARRAY;
	case '<':
		if (second != '<')
			return read_hex_string(at, end, token);
		++*at;
		return PDF_TOK_OPEN_DICT;
	case '>':
		++*at;
		return second == '>' ? PDF_TOK_CLOSE_DICT : NOT_READ;
	}
	return NOT_READ;
}

int __wrap_pdf_lex(fz_context *ctx, fz_stream *stream, token_buffer *token) {
	cursor at = stream->rp, end = stream->wp;
	while (at < end && classes[*at] == SPACE)
		at++;
	if (vo_shortcuts && end - at >= 2 && token->size > MAX_TOKEN) {
		int type = read_token(&at, end - at > MAX_TOKEN ? at + MAX_TOKEN : end, token);
		if (type != NOT_READ) {
			stream->rp = (unsigned char *)at;
			return type;
		}
	}
	return __real_pdf_lex(ctx, stream, token);
}
