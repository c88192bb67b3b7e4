import { connect } from './core/live.ts';
import './shell/app.ts';

void connect();
