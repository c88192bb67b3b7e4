const VIEWERS = {
  image: /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i,
  video: /\.(mp4|webm|ogv|mov|m4v)$/i,
  audio: /\.(mp3|wav|ogg|oga|opus|flac|m4a|aac)$/i,
  pdf: /\.pdf$/i,
  html: /\.html?$/i,
  text: /\.(txt|log|md|json|jsonl|csv|tsv|ya?ml|diff|patch|out)$/i,
};

export type Viewer = keyof typeof VIEWERS;

/** How a browser shows an attachment; undefined if it can only be downloaded. */
export function viewerOf(path: string): Viewer | undefined {
  return (['image', 'video', 'audio', 'pdf', 'html', 'text'] as const).find((kind) =>
    VIEWERS[kind].test(path),
  );
}

/** A path as a link spells it. One whose `%` is no escape is taken as typed. */
export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
