// Lets a module import a style sheet, which the bundler gathers into main.css.
declare module "*.css";
