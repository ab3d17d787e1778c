package hookenv

import (
	"bytes"
	"slices"
)

// database reads SQLite's file format (sqlite.org/fileformat.html), as far as
// pre-commit's store needs. Damage, or a write under way, only loses rows.
type database struct {
	content          []byte
	pageSize, usable int
	// visited ends a circle of pages.
	visited map[int]bool
}

// rowsOf returns a table's rows. A column is its bytes as stored.
func rowsOf(content []byte, table string) [][]string {
	if len(content) < 512 || !bytes.HasPrefix(content, []byte("SQLite format 3\x00")) {
		return nil
	}
	db := database{content: content, pageSize: number(content, 16, 2), visited: map[int]bool{}}
	if db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	if db.usable = db.pageSize - int(content[20]); db.usable < 480 {
		return nil
	}
	// The first page lists the tables: type, name, table name, root page, SQL.
	for _, row := range db.rows(1) {
		if len(row) > 3 && row[0] == "table" && row[1] == table {
			return db.rows(number([]byte(row[3]), 0, len(row[3])))
		}
	}
	return nil
}

func (db *database) page(n int) []byte {
	if n < 1 || n > len(db.content)/db.pageSize || db.visited[n] {
		return nil
	}
	db.visited[n] = true
	return cut(db.content, (n-1)*db.pageSize, db.usable)
}

// rows walks the b-tree below a page.
func (db *database) rows(n int) (rows [][]string) {
	const interior, leaf = 5, 13
	page, header := db.page(n), 0
	if n == 1 {
		header = 100
	}
	switch cells := number(page, header+3, 2); number(page, header, 1) {
	case interior:
		for i := range cells {
			rows = append(rows, db.rows(number(page, number(page, header+12+2*i, 2), 4))...)
		}
		rows = append(rows, db.rows(number(page, header+8, 4))...)
	case leaf:
		for i := range cells {
			rows = append(rows, columns(db.payload(cut(page, number(page, header+8+2*i, 2), len(page)))))
		}
	}
	return rows
}

// payload gathers a cell's record, the end of which may lie in a chain of other pages.
func (db *database) payload(cell []byte) []byte {
	size, cell := varint(cell)
	_, cell = varint(cell) // the row's id
	most, least := db.usable-35, (db.usable-12)*32/255-23
	if size <= most {
		return cut(cell, 0, size)
	}
	local := least + (size-least)%(db.usable-4)
	if local > most {
		local = least
	}
	record := slices.Clone(cut(cell, 0, local))
	for page := db.page(number(cell, local, 4)); page != nil; page = db.page(number(page, 0, 4)) {
		record = append(record, page[4:]...)
	}
	return cut(record, 0, size)
}

func columns(record []byte) (row []string) {
	at, rest := varint(record)
	for kinds := cut(rest, 0, at-(len(record)-len(rest))); len(kinds) > 0; {
		var kind int
		kind, kinds = varint(kinds)
		size := (kind - 12) / 2
		if kind < 12 {
			size = [12]int{0, 1, 2, 3, 4, 6, 8, 8}[kind]
		}
		column := cut(record, at, size)
		row, at = append(row, string(column)), at+len(column)
	}
	return row
}

// varint keeps the low 31 bits, which hold any size.
func varint(b []byte) (value int, rest []byte) {
	for i, digit := range b {
		if value = (value&0xffffff)<<7 | int(digit&0x7f); digit < 0x80 || i == 8 {
			return value, b[i+1:]
		}
	}
	return 0, nil
}

func number(b []byte, at, width int) (value int) {
	for _, digit := range cut(b, at, width) {
		value = value<<8 | int(digit)
	}
	return value
}

// cut is as much of b[at:at+size] as exists.
func cut(b []byte, at, size int) []byte {
	b = b[max(0, min(at, len(b))):]
	return b[:max(0, min(size, len(b)))]
}
