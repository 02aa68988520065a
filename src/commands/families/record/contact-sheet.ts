import type { Environment } from '../../../base/home.ts';
import { startDraft } from '../../../store/draft.ts';
import { Ffmpeg } from './ffmpeg.ts';

const MOST_TILES = 12;
const COLUMNS = 3;
const TILE_WIDTH = 426;

interface Tile {
  jpeg: Buffer;
  seconds: number;
}

/** Picks frames that are spread over a video, however long it gets, for one picture of them all. */
export class ContactSheet {
  readonly #tiles: Tile[] = [];

  /** When the sheet is full, the tile with the nearest neighbours is dropped. The first and the last stay. */
  offer(tile: Tile): void {
    const tiles = this.#tiles;
    if (tiles.at(-1)?.jpeg === tile.jpeg || tiles.push(tile) <= MOST_TILES) return;
    const gaps = tiles.slice(2).map(({ seconds }, before) => seconds - (tiles[before]?.seconds ?? 0));
    tiles.splice(gaps.indexOf(Math.min(...gaps)) + 1, 1);
  }

  /** Gives the time of each tile, in reading order. */
  async save(path: string, aspect: number, env: Environment): Promise<number[]> {
    const tiles = this.#tiles;
    const size = `${TILE_WIDTH}:${2 * Math.round(TILE_WIDTH / aspect / 2)}`;
    const grid = `${Math.min(COLUMNS, tiles.length)}x${Math.ceil(tiles.length / COLUMNS)}`;
    const filter = `scale=${size}:force_original_aspect_ratio=decrease:eval=frame,pad=${size}:0:0:gray:eval=frame,tile=${grid}:margin=4:padding=4:color=gray`;
    await using draft = await startDraft(path);
    const input = ['-reinit_filter', '0', '-f', 'image2pipe', '-c:v', 'mjpeg', '-i', 'pipe:0'];
    const ffmpeg = new Ffmpeg(
      [...input, '-vf', filter, '-frames:v', '1', '-update', '1', '-y', `file:${draft.path}`],
      env,
    );
    ffmpeg.inputs[0].end(Buffer.concat(tiles.map(({ jpeg }) => jpeg)));
    await ffmpeg.finished;
    await draft.finish();
    return tiles.map(({ seconds }) => seconds);
  }
}
