import { nearlyNamed } from '../../../nodes/Bctrl/parse/nearest';

test.each([
	['Id', 'id'],
	['first name', 'First_Name'],
	['Descripton', 'description'],
	['amounnt', 'amount'],
	['amoumt', 'amount'],
	['ordr', 'order'],
	['nmae', 'name'],
])('%s is nearly %s', (typed, name) => {
	expect(nearlyNamed(typed, ['other', typed, name])).toBe(name);
});

test.each([
	['amnt', 'amount'],
	['名前', '住所'],
])('%s is not nearly %s', (typed, name) => {
	expect(nearlyNamed(typed, [typed, name])).toBeUndefined();
});

test('another letter case comes before a typo', () => {
	expect(nearlyNamed('Orders', ['order', 'orders'])).toBe('orders');
});
