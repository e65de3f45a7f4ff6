import { TestN8n } from '../../harness/testN8n';
import { testFileRoundTrip } from '../support/fileRoundTrip';
import { useWorkers } from '../support/worker';

const n8n = new TestN8n();
useWorkers(n8n);

testFileRoundTrip(n8n, 'database');
