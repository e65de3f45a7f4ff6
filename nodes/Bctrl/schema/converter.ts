import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject } from '../json';
import { isBlank } from '../parse/scalars';
import { unlessThrown } from '../problem';
import type { Budget } from './budget';
import { requiredOf, schemaOfEntry, schemasOfField, unionsOf } from './keywords';
import { listReadingsOf, readingsOf } from './readings';
import type { ShapeReader } from './shape';
import { isMismatch, nearest, type Mismatch, type Validator } from './validator';
import { Visits } from './visits';

/** Walks a schema and a value together, and converts only the parts that the schema rejects. */
export class Converter {
	private readonly visits = new Visits<JsonValue>();

	constructor(
		private readonly validator: Validator,
		private readonly shapeOf: ShapeReader,
		private readonly budget: Budget,
	) {}

	/** The first reading of a value that the schema accepts, or else the one that comes nearest. */
	convert(schema: JsonValue, value: JsonValue, isEntry = false): JsonValue {
		if (this.validator.check(schema, value) === 'accepted') return value;
		const shape = this.shapeOf(schema);
		// For a list of lists, [1, 2] may mean [[1, 2]] or [[1], [2]].
		const mayBeList = !isEntry && shape.types?.includes('array');
		const readings = [
			() => value,
			...readingsOf(value, shape),
			...(mayBeList ? listReadingsOf(value, this.shapeOf(shape.items)) : []),
		];
		return this.firstFitting(readings, (reading) => {
			// A faulty reading matters only if no other fits, and is explained then.
			const meant = unlessThrown(reading);
			// Parsing and splitting take time by the length of the text.
			if (typeof value === 'string') this.budget.spend(Math.floor(value.length / 100));
			return meant === undefined ? undefined : [schema, this.convertParts(schema, meant)];
		});
	}

	/** Converts the entries of a list or the fields of an object, by every part of the schema in turn. */
	private convertParts(schema: JsonValue, whole: JsonValue): JsonValue {
		if (!isObject(schema) || typeof whole !== 'object' || whole === null) return whole;
		if (this.validator.check(schema, whole) === 'accepted') return whole;
		return this.visits.once(schema, whole, whole, () =>
			this.budget.nested(() => {
				let value: JsonValue = Array.isArray(whole)
					? whole.map((entry, at) => this.convert(schemaOfEntry(schema, at), entry, true))
					: this.convertFields(schema, whole);
				for (const part of this.validator.alsoApplying(schema, value)) {
					value = this.convertParts(part, value);
				}
				for (const variants of unionsOf(schema)) value = this.convertByVariant(variants, value);
				return value;
			}),
		);
	}

	private convertFields(schema: JsonObject, object: JsonObject): JsonObject {
		const fields: Array<[string, JsonValue]> = [];
		for (const [name, given] of Object.entries(object)) {
			const schemas = schemasOfField(schema, name);
			const isUnfit = (each: JsonValue) => this.validator.check(each, given) !== 'accepted';
			if (isBlank(given) && !requiredOf(schema).has(name) && schemas.some(isUnfit)) continue;
			const convert = (value: JsonValue, each: JsonValue) => this.convert(each, value);
			fields.push([name, schemas.reduce(convert, given)]);
		}
		for (const name of requiredOf(schema)) {
			// OpenAI's strict schemas write an optional field as a required one that takes null.
			const takesNull = (each: JsonValue) => this.shapeOf(each).types?.includes('null');
			this.budget.spend(1);
			if (!Object.hasOwn(object, name) && schemasOfField(schema, name).every(takesNull)) {
				fields.push([name, null]);
			}
		}
		const isSame =
			fields.length === Object.keys(object).length &&
			fields.every(([name, value]) => object[name] === value);
		// The same object keeps what is remembered of it.
		return isSame ? object : Object.fromEntries(fields);
	}

	private convertByVariant(variants: JsonValue[], value: JsonValue): JsonValue {
		const fitting = variants.find((variant) => !isMismatch(this.validator.check(variant, value)));
		return this.firstFitting(fitting === undefined ? variants : [fitting], (variant) => [
			variant,
			this.convertParts(variant, value),
		]);
	}

	/** Tries each way in turn, until one gives a value that its schema does not reject. */
	private firstFitting<T>(
		ways: T[],
		tryOut: (way: T) => [schema: JsonValue, value: JsonValue] | undefined,
	): JsonValue {
		const failures: Array<Mismatch & { whole: JsonValue }> = [];
		for (const way of ways) {
			const tried = tryOut(way);
			if (!tried) continue;
			const verdict = this.validator.check(...tried);
			if (!isMismatch(verdict)) return tried[1];
			failures.push({ ...verdict, whole: tried[1] });
		}
		return nearest(failures).whole;
	}
}
