// A row as it comes back from each kind of table, in the shape that the source of n8n's node gives it.
import type { Json } from '../../harness/stand-in/state';

const DATE = '2026-01-02T03:04:05.000Z';
const PAGE_ID = '1a2b3c4d-0000-4000-8000-123456789abc';

const mapped = (row: Json, change: (value: Json, key: string) => Json) =>
	Object.fromEntries(Object.entries(row).map(([key, value]) => [key, change(value, key)]));

const withoutBlanks = (row: Json) =>
	Object.fromEntries(Object.entries(row).filter(([, value]) => value !== ''));

/** What a spreadsheet makes of text that is entered as if typed. */
function asTyped(cell: Json): Json {
	if (typeof cell !== 'string' || cell.trim() === '') return cell;
	if (cell.length > 32_767) return cell.slice(0, 32_767);
	if (cell.startsWith("'")) return cell.slice(1);
	if (/^\s*[=+\-@]/.test(cell)) return '#ERROR!';
	if (/^(true|false)$/i.test(cell)) return /true/i.test(cell);
	if (/^[$(]?[\d.,e]*\d[%)]?$/i.test(cell)) return parseFloat(cell.replace(/[$(,]/g, ''));
	const isDate = /^(\d+[-/:]\d+[\d\-/:TZ]*|(jan|mar|march)[- ]\d+|\d+ (mars|PM))$/i.test(cell);
	return isDate ? 45_293 : cell;
}

const snakeCase = (key: string) =>
	key
		.replace(/([a-z])([A-Z])/g, '$1 $2')
		.toLowerCase()
		.match(/[a-z0-9]+/g)
		?.join('_');

export const TABLES: Record<string, (row: Json) => Json> = {
	'a CSV file saved on Windows': (row) =>
		withoutBlanks(mapped(row, (cell) => String(cell).replaceAll('\n', '\r\n'))),
	'Google Sheets': (row) => ({ row_number: 2, ...mapped(row, asTyped) }),
	Excel: (row) => ({ ...mapped(row, asTyped), '': '' }),
	'a Data Table': (row) => ({
		...mapped(row, (cell, key) => (key === 'timeoutMs' ? Number(cell) : cell === '' ? null : cell)),
		id: 1,
		createdAt: DATE,
		updatedAt: DATE,
	}),
	Airtable: (row) => ({ id: 'rec1', createdTime: DATE, fields: withoutBlanks(row) }),
	'Airtable before version 2.2': (row) => ({
		id: 'rec1',
		createdTime: DATE,
		...withoutBlanks(row),
	}),
	Notion: (row) => ({
		id: PAGE_ID,
		name: row.name ?? row.Name,
		url: `https://www.notion.so/${PAGE_ID.replaceAll('-', '')}`,
		...Object.fromEntries(
			Object.entries<Json>(row).map(([key, cell]) => [
				`property_${snakeCase(key)}`,
				key === 'runtimeTypes' ? cell.split(', ').filter(Boolean) : cell,
			]),
		),
	}),
};
