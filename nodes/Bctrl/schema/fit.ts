import type { JsonObject, JsonValue } from 'n8n-workflow';

import { asObject, exactJson, json, looksNested } from '../parse/jsonText';
import { assertIntact, isBlank } from '../parse/scalars';
import { labelled, unlessThrown } from '../problem';
import { Budget, Visits } from './budget';
import {
	ANYTHING,
	normalised,
	schemaOfEntry,
	schemasOfField,
	unionsOf,
	type Schema,
} from './normalForm';
import { listReadingsOf, readingsOf, refuse } from './readings';
import { fieldsOf, shapeOf } from './shape';
import { isMismatch, nearest, Validator, type Mismatch } from './validator';

/**
 * A value as its schema wants it, or a problem that says why it cannot be.
 * What is valid stays as it is, except that JSON text for an object or list that fits is parsed.
 */
export function fit(value: unknown, root: JsonObject): JsonValue {
	const [schema, converter] = [normalised(root), new Converter()];
	return converter.parsedIfMeant(schema, converter.fitted(schema, asData(value)));
}

/**
 * The same for a tool's input, of which each field may be such text.
 * @param isTyped False for a model's input, whose text is text wherever the schema takes that.
 */
export function fitInput(
	values: Record<string, unknown>,
	root: JsonObject,
	isTyped = true,
): JsonObject {
	const [schema, converter] = [normalised(root), new Converter()];
	const given = Object.entries(values).filter(([, value]) => value !== undefined);
	// A schema for a list would have had the input wrapped in one.
	const input = asObject(converter.fitted(schema, mapFields(given, asData)));
	if (!isTyped) return input;
	const parsed = mapFields(Object.entries(input), (value, name) =>
		converter.parsedIfMeant(fieldsOf(root).get(name) ?? ANYTHING, value),
	);
	return converter.rejects(schema, parsed) ? input : parsed;
}

/** Text stays text here, as the schema decides what it means. */
function asData(value: unknown): JsonValue {
	assertIntact(value);
	return typeof value === 'string' ? value : exactJson(value);
}

/** A problem with a field starts with its name. */
const mapFields = <T>(
	fields: Array<[string, T]>,
	change: (value: T, name: string) => JsonValue,
): JsonObject =>
	Object.fromEntries(
		fields.map(([name, value]) => [name, labelled(name, () => change(value, name))]),
	);

/** Walks a schema and a value together, and converts only the parts that the schema rejects. */
class Converter {
	private readonly budget = new Budget();
	private readonly validator = new Validator(this.budget);
	private readonly visits = new Visits<JsonValue>();

	fitted(schema: Schema, value: JsonValue): JsonValue {
		const converted = this.convert(schema, value);
		const verdict = this.validator.check(schema, converted);
		return isMismatch(verdict) ? refuse(verdict) : converted;
	}

	parsedIfMeant(schema: Schema, value: JsonValue): JsonValue {
		if (typeof value !== 'string' || !looksNested(value)) return value;
		const nested = unlessThrown(() => json(value));
		const isMeant = typeof nested === 'object' && nested && !this.rejects(schema, nested);
		return isMeant ? exactJson(value) : value;
	}

	rejects(schema: Schema, value: JsonValue): boolean {
		return isMismatch(this.validator.check(schema, value));
	}

	/** The first reading of a value that the schema accepts, or else the one that comes nearest. */
	private convert(schema: Schema, value: JsonValue, isEntry = false): JsonValue {
		if (this.validator.check(schema, value) === 'accepted') return value;
		const shape = shapeOf(schema, this.budget);
		// For a list of lists, [1, 2] may mean [[1, 2]] or [[1], [2]].
		const mayBeList = !isEntry && shape.types?.includes('array');
		const readings = [
			() => value,
			...readingsOf(value, shape),
			...(mayBeList ? listReadingsOf(value, shapeOf(shape.items, this.budget)) : []),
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
	private convertParts(schema: Schema, whole: JsonValue): JsonValue {
		if (typeof whole !== 'object' || whole === null) return whole;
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

	private convertFields(schema: Schema, object: JsonObject): JsonObject {
		const fields: Array<[string, JsonValue]> = [];
		for (const [name, given] of Object.entries(object)) {
			const schemas = schemasOfField(schema, name);
			const isUnfit = (each: Schema) => this.validator.check(each, given) !== 'accepted';
			if (isBlank(given) && !schema.required.has(name) && schemas.some(isUnfit)) continue;
			const convert = (value: JsonValue, each: Schema) => this.convert(each, value);
			fields.push([name, schemas.reduce(convert, given)]);
		}
		for (const name of schema.required) {
			// OpenAI's strict schemas write an optional field as a required one that takes null.
			const takesNull = (each: Schema) => shapeOf(each, this.budget).types?.includes('null');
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

	private convertByVariant(variants: Schema[], value: JsonValue): JsonValue {
		const fitting = variants.find((variant) => !this.rejects(variant, value));
		return this.firstFitting(fitting === undefined ? variants : [fitting], (variant) => [
			variant,
			this.convertParts(variant, value),
		]);
	}

	/** Tries each way in turn, until one gives a value that its schema does not reject. */
	private firstFitting<T>(
		ways: T[],
		tryOut: (way: T) => [schema: Schema, value: JsonValue] | undefined,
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
