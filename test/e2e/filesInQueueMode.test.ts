import { TestN8n } from '../../harness/testN8n';
import { testFileRoundTrip } from '../support/fileRoundTrip';
import { useWorker } from '../support/worker';

const n8n = new TestN8n();
useWorker(n8n);

testFileRoundTrip(n8n, 'database');
